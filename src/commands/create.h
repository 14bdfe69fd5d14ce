#pragma once

#include "sync/sync.h"

namespace envforge {

/// Makes an environment, or brings it up to date. `options.manifest` may also be empty for envforge.yaml, or
/// a project to import.
Installed create(Workspace& workspace, SyncOptions options);
Installed create_from_bundle(Workspace& workspace, const fs::path& bundle, SyncOptions options);

}  // namespace envforge
