// Finds the environments of other users, for an administrator's questions.
#pragma once

#include <functional>

#include "generation/environment.h"
#include "workspace/workspace.h"

namespace envforge {

/// Calls `visit` with each environment under `place`, and with the folder of its user. `place` is a user's
/// home folder, an ENVFORGE_HOME, or a folder of those, like /home. This user's own home is left out. It
/// warns of each folder or environment that cannot be read, and returns their names.
Strings visit_user_environments(Workspace& workspace, const fs::path& place,
                                const std::function<void(const fs::path&, const Environment&)>& visit);

}  // namespace envforge
