// The terminal that envforge was started from, if there is one.
#pragma once

#include <string>

namespace envforge {

bool input_is_terminal();
bool error_output_is_terminal();
/// The terminal's width, or 80 if that is unknown.
std::size_t terminal_columns();
/// Waits for the user to type a line. Ctrl-C ends the wait with Interrupted.
std::string read_typed_line();
/// The path that reads the standard input.
constexpr const char* standard_input_path = "/dev/stdin";

}  // namespace envforge
