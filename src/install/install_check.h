// The audit and the check that a stack gets while it is installed.
#pragma once

#include "install/stack_jobs.h"

namespace envforge {

/// With `may_carry`, it leaves out what has passed in the job's earlier stack and cannot have changed. It
/// refuses if the lock lacks parts of CUDA, and may still get them.
Result<check::Report> check_stack(Workspace& workspace, const Generation& generation, const StackJob& job,
                                  const InstallRequest& request, bool may_carry);

}  // namespace envforge
