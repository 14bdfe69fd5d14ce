// What installing means for each stack.
#pragma once

#include "install/install.h"

namespace envforge {

struct StackJob {
  Recipe recipe;
  host::Hosts hosts;
  std::optional<Generation> earlier{};  ///< the stack from which it takes over
  StringMap stale_steps{};              ///< the build steps that must run, with the reasons
  bool runs_here = true;  ///< if not, this machine's GPUs would fail it, so it can only be audited
};

/// There is one job for each of the request's stacks. A stack that only another platform could build is taken
/// out of the request, with a warning.
std::vector<StackJob> jobs_for(Workspace& workspace, const Environment& environment,
                               const Locations& locations, InstallRequest& request);

}  // namespace envforge
