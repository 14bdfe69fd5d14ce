// Shell and .bat lines as people paste them.
#pragma once

#include "util/text.h"

namespace envforge::project {

/// Joins continued lines, and takes out comments, blank lines and the typography of forums.
Strings logical_lines(std::string text);
/// Splits a line at `;`, `&&` and `||`, and takes off a prompt before it.
Strings split_commands(const std::string& line);
/// The words of one command, without their quotes. Redirections and pipes end it.
Strings shell_words(const std::string& command);
/// Takes off `sudo`, `python -m` and the like, and gives the program by its plain name.
Strings without_wrappers(Strings words);
bool is_assignment(const std::string& word);
/// The words of each command of a line, without assignments and wrappers.
std::vector<Strings> commands_in(const std::string& line);

}  // namespace envforge::project
