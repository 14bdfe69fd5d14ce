// The audit and the check that a generation gets while it is installed.
#pragma once

#include "pipeline/install.h"

namespace envforge::pipeline {

/// With `earlier`, it leaves out what has passed there and cannot have changed. This may throw LockLacks.
check::Report check_generation(Workspace& workspace, const prefix::Generation& generation,
                               const InstallRequest& request,
                               const std::optional<prefix::Generation>& earlier);

}  // namespace envforge::pipeline
