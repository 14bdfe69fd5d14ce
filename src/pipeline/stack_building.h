// Building one stack of a new generation.
#pragma once

#include "pipeline/stack_jobs.h"
#include "prefix/contents.h"
#include "prefix/late_changes.h"

namespace envforge::pipeline {

/// Fetches and links the packages, runs the build steps, and carries over what was installed by hand. It
/// returns the record that will complete the stack. This may throw LockLacks.
sources::Result<prefix::Record> build_stack(Workspace& workspace, sources::Supplier& supplier,
                                            const build::Consent& consent,
                                            const prefix::Environment& environment,
                                            const prefix::Generation& generation, const StackJob& job,
                                            const InstallRequest& request,
                                            const std::vector<prefix::Handover>& handovers);

}  // namespace envforge::pipeline
