// The terminal that envforge was started from, if there is one.
#pragma once

#include <cstdio>
#include <string>

namespace envforge {

bool input_is_terminal();
bool output_is_terminal();
bool error_output_is_terminal();
/// The terminal's width, or 80 if that is unknown.
std::size_t terminal_columns();
/// Waits for the user to type a line. Ctrl-C ends the wait with Interrupted.
std::string read_typed_line();
/// Writes UTF-8 text. A console on Windows gets it in UTF-16, whatever its code page.
void write_text(std::FILE* stream, std::string_view text);
/// Call this first. On Windows it keeps line breaks as they are written, and keeps a crash from opening a
/// dialog.
void prepare_console();
/// The path that reads the standard input. File::open() knows it on Windows too.
constexpr const char* standard_input_path = "/dev/stdin";

}  // namespace envforge
