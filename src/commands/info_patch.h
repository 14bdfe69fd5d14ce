#pragma once

#include "workspace/workspace.h"

namespace envforge {

/// The edits to an environment's installed files, as a unified diff. `patch -p1` applies it in the
/// environment's folder.
std::string patch_of(Workspace& workspace, const std::string& name);

}  // namespace envforge
