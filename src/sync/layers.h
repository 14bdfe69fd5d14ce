#pragma once

#include "sync/sync.h"

namespace envforge {

/// If the manifest has a `base` that the shared store's home lacks, this makes the base's environment in this
/// home, or brings it up to date.
void sync_base(Workspace& workspace, const SyncOptions& layer);

/// A layer also serves the hosts of its installed base.
bool add_hosts_of_base(Workspace& workspace, const Recipe& recipe, host::Hosts& hosts);

/// Whether the base is an administrator's, who has edited its manifest and not yet locked it.
bool waits_for_base(Workspace& workspace, const manifest::Manifest& layer, const fs::path& path);

/// The manifest of a layer whose base has been replaced or freed. For any other environment it is empty.
fs::path manifest_behind_its_base(const Environment& environment);

}  // namespace envforge
