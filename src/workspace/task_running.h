#pragma once

#include "manifest/tasks.h"
#include "workspace/running.h"

namespace envforge {

/// Runs the tasks in their order, and stops at the first that fails. `arguments` go to the last, which takes
/// envforge's place if it has a command. Otherwise this returns the exit status.
int run_tasks(Inside& inside, const manifest::Tasks& tasks, const Strings& arguments, const fs::path& project,
              Frontend& frontend);

}  // namespace envforge
