// Solves, downloads and installs conda packages by running micromamba.
#pragma once

#include "os/thread_pool.h"
#include "sources/clients.h"

namespace envforge::sources {

struct CondaRecord {
  Package package;
  Strings depends;  ///< the names of its dependencies, without versions
};

/// Throws Unavailable when there is no solution.
std::vector<CondaRecord> solve_conda(const Clients& clients, const Strings& specs, const Platform& platform);

/// Has micromamba download and unpack `packages` under `work`, and checks each archive against the lock.
/// Returns the archives, in order; each is unpacked beside itself, at unpacked_beside().
std::vector<fs::path> download_conda(const Clients& clients, const Packages& packages, const fs::path& work,
                                     ThreadPool& pool);
fs::path unpacked_beside(const fs::path& archive);

/// Installs archives into work/prefix, with paths in their files set for `final_prefix`. No package script
/// runs.
void install_conda(const Clients& clients, const std::vector<fs::path>& archives, const fs::path& work,
                   const fs::path& final_prefix);

}  // namespace envforge::sources
