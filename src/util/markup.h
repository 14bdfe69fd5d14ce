// Users' text in the pages that we write.
#pragma once

#include "util/text.h"

namespace envforge {

/// A fenced block, with a fence that `text` cannot close.
std::string markdown_block(std::string_view text, std::string_view language = "text");
/// For a paragraph or a table's cell, on one line.
std::string markdown_text(std::string_view text);
/// For an element or a quoted attribute.
std::string html_text(std::string_view text);

}  // namespace envforge
