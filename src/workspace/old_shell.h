#pragma once

#include "generation/environment.h"
#include "workspace/workspace.h"

namespace envforge {

/// If the user's shell is activated in another generation than the current one, this says how to follow.
void warn_of_old_shell(Workspace& workspace, const Environment& environment);

}  // namespace envforge
