// Taking the files that no lock names out of a mirror.
#pragma once

#include <set>

#include "lock/lock.h"
#include "os/files.h"
#include "util/reporter.h"

namespace envforge::lab {

/// The paths in the mirror that serve an entry. `extension_keys` are those of the wheels that are built
/// against it.
std::set<std::string> files_for(const fs::path& mirror, const lock::Entry& entry,
                                const Strings& extension_keys);

/// Removes every package but those at the `kept` paths, and returns the size of each. NVIDIA's index files
/// and the clients stay, and so does whatever lies outside the mirror's own folders.
std::map<std::string, std::uint64_t> prune_mirror(const fs::path& mirror,
                                                  const std::function<std::set<std::string>()>& kept,
                                                  bool dry_run, Reporter& reporter);

}  // namespace envforge::lab
