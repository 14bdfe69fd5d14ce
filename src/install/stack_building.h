// Building one stack of a new generation.
#pragma once

#include "generation/contents.h"
#include "generation/late_changes.h"
#include "install/stack_jobs.h"

namespace envforge {

/// Fetches and links the packages, runs the build steps, and carries over what was installed by hand. It
/// returns the record that will complete the stack. This may throw LockLacks.
Result<GenerationRecord> build_stack(Workspace& workspace, Supplier& supplier, const build::Consent& consent,
                                     const Environment& environment, const Generation& generation,
                                     const StackJob& job, const InstallRequest& request,
                                     const std::vector<Handover>& handovers);

}  // namespace envforge
