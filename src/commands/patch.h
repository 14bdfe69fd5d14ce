// What `info --patch` prints.
#pragma once

#include "workspace/workspace.h"

namespace envforge {

/// How an environment's files differ from the published packages, as a unified diff. `patch -p1` applies it
/// in an environment's folder. It includes what build steps have changed in packages, so that it can take the
/// place of the patch that such a step applies.
std::string patch_of(Workspace& workspace, const std::string& name);

}  // namespace envforge
