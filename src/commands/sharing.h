// The use cases that serve a whole lab: mirrors and bundles.
#pragma once

#include "lab/mirror.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"

namespace envforge {

struct ShareOptions {
  fs::path manifest;
  fs::path target;  ///< the mirror's folder, or the bundle's file
  bool locked = false;
  HostOptions hosts;
  SourceOptions sources;
  bool only_these_hosts = false;  ///< leave out the entries that none of the hosts takes
};

lab::MirrorChanges fill_mirror(Workspace& workspace, const ShareOptions& options);

struct PrunedMirror {
  std::map<std::string, std::uint64_t> files;  ///< with their sizes
  Strings users;  ///< the environments that could not be repaired from it any more
};

/// Removes the files that none of the manifests' locks names. `places` are searched for users, besides this
/// home.
PrunedMirror prune_mirror(Workspace& workspace, const Strings& manifests, const fs::path& target,
                          const Strings& places, bool dry_run);

struct Bundled {
  std::uint64_t bytes = 0;
  std::map<std::string, std::uint64_t>
      project_files{};  ///< with their sizes; the manifest and the lock are not among them
  Strings left_out{};
};

Bundled write_bundle(Workspace& workspace, const ShareOptions& options);

}  // namespace envforge
