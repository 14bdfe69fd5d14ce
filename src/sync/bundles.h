// Installing from a bundle.
#pragma once

#include "sync/sync.h"

namespace envforge {

Installed create_from_bundle(Workspace& workspace, const fs::path& bundle, SyncOptions options);

/// The bundle's environment on this machine's own disk. Of the processes that ask together, one installs it
/// and the others wait.
Environment environment_on_node(Workspace& workspace, const fs::path& bundle, SyncOptions options);

}  // namespace envforge
