#pragma once

#include "pipeline/workspace.h"

namespace envforge::pipeline {

/// The edits to an environment's installed files, as a unified diff. `patch -p1` applies it in the
/// environment's folder.
std::string patch_of(Workspace& workspace, const std::string& name);

}  // namespace envforge::pipeline
