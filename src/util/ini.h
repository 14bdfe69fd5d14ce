#pragma once

#include "util/text.h"

namespace envforge {

/// Reads a file in the form of Python's configparser, and gives each section's keys. Sections and keys are in
/// lower case, and a `-` in a key becomes `_`. An indented line goes on with the value before it.
std::map<std::string, StringMap> parse_ini(const std::string& text);

}  // namespace envforge
