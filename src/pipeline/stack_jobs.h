// What installing means for each stack, and whether anything has to be done at all.
#pragma once

#include "pipeline/install.h"

namespace envforge::pipeline {

struct StackJob {
  prefix::Recipe recipe;
  host::Hosts hosts;
  std::optional<prefix::Generation> earlier{};  ///< the stack from which it takes over
  StringMap stale_steps{};                      ///< the build steps that must run, with the reasons
  bool runs_here = true;  ///< if not, this machine's GPUs would fail it, so it can only be audited
};

/// There is one job for each of the request's stacks. A stack that only another platform could build is taken
/// out of the request, with a warning.
std::vector<StackJob> jobs_for(Workspace& workspace, const prefix::Environment& environment,
                               const sources::Locations& locations, InstallRequest& request);

/// Whether the jobs would build just the stacks that `current` has, as they were before any damage.
bool would_build_the_same(const std::vector<StackJob>& jobs, const prefix::Generation& current,
                          const plan::Matrix& matrix, const sources::Locations& locations);
/// Whether `current` is also intact, and has nothing by hand that the request would undo.
bool is_as_built(Workspace& workspace, const prefix::Environment& environment,
                 const prefix::Generation& current, const InstallRequest& request);

}  // namespace envforge::pipeline
