// An environment is ready when the project's code can start in it.
#pragma once

#include "sync/sync.h"

namespace envforge {

/// Syncs, and then tries the imports of the manifest's `code`. When the user asks for the environment to be
/// made, what the code lacks is added to the manifest and synced too. What cannot be supplied is in the
/// result's `trial`.
Synced sync_and_try(Workspace& workspace, const SyncOptions& options);

}  // namespace envforge
