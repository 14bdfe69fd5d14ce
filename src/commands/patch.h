// What `info --patch` prints.
#pragma once

#include "workspace/workspace.h"

namespace envforge {

/// How an environment's files differ from the published packages, as a unified diff. `patch -p1` applies it
/// in an environment's folder. It includes the patch that a build step has applied, so that it can take that
/// patch's place.
std::string patch_of(Workspace& workspace, const std::string& name);

}  // namespace envforge
