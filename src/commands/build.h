#pragma once

#include "sync/sync.h"

namespace envforge {

/// Runs the build steps of the environment `options.name` that are out of date. If its manifest has been
/// edited, this is the same as `create`.
Installed run_build_steps(Workspace& workspace, SyncOptions options);

}  // namespace envforge
