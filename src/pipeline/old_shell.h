#pragma once

#include "pipeline/workspace.h"
#include "prefix/environment.h"

namespace envforge::pipeline {

/// If the user's shell is activated in another generation than the current one, this says how to follow.
void warn_of_old_shell(Workspace& workspace, const prefix::Environment& environment);

}  // namespace envforge::pipeline
