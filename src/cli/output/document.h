// For the commands whose result is a document.
#pragma once

#include "cli/command.h"

namespace envforge::cli {

constexpr const char* output_option = "-o,--output";

Options output_options();
/// Prints `text`, or writes it to a new file, and lists what was `left` out of it.
void deliver(const std::string& text, const Strings& left, const Arguments& arguments, Terminal& terminal);

}  // namespace envforge::cli
