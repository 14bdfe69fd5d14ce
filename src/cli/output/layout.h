// Fits text to the width of a terminal. With zero columns, nothing is wrapped.
#pragma once

#include "util/text.h"

namespace envforge::cli {

/// How many columns the text takes.
std::size_t display_width(std::string_view text);
/// Breaks lines between words, so that they fit. A command in backquotes stays on one line if it can, and a
/// word that is too long for any line is not broken, so that both can be copied.
std::string wrap_lines(std::string_view text, std::size_t columns);
/// Pads the cells so that they line up. To fit, it wraps the longest, and then moves the last cells of each
/// row to lines of their own.
std::string lay_out_table(const std::vector<Strings>& rows, std::string_view indent, std::size_t columns);

}  // namespace envforge::cli
