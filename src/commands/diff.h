#pragma once

#include "workspace/difference.h"
#include "workspace/workspace.h"

namespace envforge {

/// Each side is an environment, NAME@GENERATION, or a lock. If `b` is empty, `a` is compared with its own
/// lock.
std::vector<Difference> diff(Workspace& workspace, const std::string& a, const std::string& b);

}  // namespace envforge
