// Replacing envforge with a program that runs inside an environment.
#pragma once

#include "generation/environment.h"
#include "workspace/workspace.h"

namespace envforge {

/// These two return only by throwing.
[[noreturn]] void run_inside(Workspace& workspace, const Environment& environment, const Strings& command,
                             bool cpu_only);
/// `shell` is empty for the user's own.
[[noreturn]] void start_shell(Workspace& workspace, const std::string& name, const std::string& shell,
                              bool cpu_only);

/// Looks `name` up on the PATH of `env`, and throws with `fix` if it is not there.
fs::path require_program(const std::string& name, const Environ& env, const std::string& fix);

/// The interpreter that the user means by a program's name, its path, or its environment's folder.
fs::path find_python(const std::string& given, const Environ& env);

}  // namespace envforge
