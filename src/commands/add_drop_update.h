// `add`, `drop` and `update`: the manifest, its lock and the environment change together, or not at all.
#pragma once

#include "sync/sync.h"

namespace envforge {

struct Edited {
  Installed installed;
  fs::path manifest;
  Strings edits;                  ///< what has changed in the manifest, in sentences
  std::size_t other_entries = 0;  ///< how many other entries of the lock have changed
};

/// `options.manifest` is empty for the nearest one.
Edited edit_project(Workspace& workspace, const PackageEdit& edit, SyncOptions options);

}  // namespace envforge
