// Shell and .bat lines as people paste them.
#pragma once

#include "util/text.h"

namespace envforge::convert {

/// Continued lines joined, without comments, blank lines, or the typography of forums.
Strings logical_lines(std::string text);
/// The words of each command of a line, without prompt, `call`, `sudo`, `python -m` or redirections.
std::vector<Strings> commands_in(const std::string& line);

}  // namespace envforge::convert
