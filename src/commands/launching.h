// How `run`, `task` and `watch` come to the command and to its environment.
#pragma once

#include "cli/command.h"
#include "sync/sync.h"

namespace envforge::cli {

/// Those that `run` and `task` share.
Options launch_options();
/// Puts `--` before the command, where the user has left it out and the first word names no environment.
Strings mark_command(const Options& options, Strings words, Workspace& workspace);

/// Refuses the words after a task's name, unless they are options or follow `--`.
Strings require_marked_arguments(const Options& options, Strings words, Workspace& workspace);

/// What to run, and where.
struct Launch {
  std::string name;   ///< of the environment; it is empty for a project's
  fs::path manifest;  ///< it is empty for the nearest
  Strings command;
};

/// Reads NAME and the command. A script becomes a command for Python, and may bring its own manifest.
Launch read_launch(const Arguments& arguments, Workspace& workspace);
/// Makes the environment or brings it up to date, as the options allow. It is absent if it has failed its
/// check.
std::optional<Environment> environment_for(Launch launch, const Arguments& arguments, Workspace& workspace,
                                           Terminal& terminal);

}  // namespace envforge::cli
