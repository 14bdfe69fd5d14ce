// Runs a line that a user has written for the system's shell.
#pragma once

#include "os/process.h"

namespace envforge {

/// The program and its arguments that run `line` as this system's shell reads it. `arguments` reach its last
/// command as they are: the shell never reads them.
Strings shell_command(const std::string& line, const Strings& arguments, const Environ& env);
/// Changes the current folder of this process.
void enter_folder(const fs::path& folder);

}  // namespace envforge
