// For the commands whose result is a text.
#pragma once

#include "cli/command.h"
#include "workspace/document.h"

namespace envforge::cli {

constexpr const char* output_option = "-o,--output";

Options output_options();
/// The file that those options name, or `-` for the standard output.
std::string output_file(const Arguments& arguments);

/// Prints the document or saves it, as the options say, and lists what was left out of it.
void deliver(const Document& document, const Arguments& arguments, Terminal& terminal);

}  // namespace envforge::cli
