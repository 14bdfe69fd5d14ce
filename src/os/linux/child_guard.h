#pragma once

namespace envforge {

/// Call this in a new child process, before it runs another program. It forks again, and returns only in the
/// second child. The first stays behind as a guard, and ends as the second does. If the guard gets SIGTERM,
/// or the process `parent` dies even by SIGKILL, it first kills everything that the program has started.
void fork_behind_guard(int parent);

}  // namespace envforge
