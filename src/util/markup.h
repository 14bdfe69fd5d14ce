// Quotes users' text for the Markdown and HTML pages that envforge writes.
#pragma once

#include "util/text.h"

namespace envforge {

/// A fenced block, with a fence that `text` cannot close.
std::string markdown_block(std::string_view text, std::string_view language = "text");
/// Quotes text for a paragraph or a table's cell, and puts it on one line.
std::string markdown_text(std::string_view text);
/// Quotes text for an element or a quoted attribute.
std::string html_text(std::string_view text);

}  // namespace envforge
