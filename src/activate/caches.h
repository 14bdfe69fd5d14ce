// Libraries that compile GPU code while they run keep it in the home folder. If that is shared, one node
// replaces a file that another is reading, and the job dies of "Stale file handle".
#pragma once

#include "activate/launch.h"

namespace envforge::activate {

/// A stack's record of the variables that say where such caches are.
fs::path caches_record(const fs::path& stack);

/// Sends the caches to this machine's own disk if the user's home folder is on the network. A variable that
/// the user or the manifest has set is left as it is.
void add_local_caches(const fs::path& stack, const Environ& env, Launch& launch);

}  // namespace envforge::activate
