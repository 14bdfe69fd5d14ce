#pragma once

#include "pipeline/difference.h"
#include "pipeline/fetching.h"
#include "pipeline/hosts.h"
#include "pipeline/install.h"

namespace envforge::pipeline {

struct RegenerateOptions {
  std::string name;  ///< empty for every environment
  bool if_changed = false;
  bool upgrade = false;
  HostOptions hosts;
  SourceOptions sources;
  InstallOptions install;
};

/// What a changed driver or GPU means for an environment.
struct Replan {
  host::Host host;
  Choice before;
  Choice after;
  Findings broken;    ///< why the installed stack no longer fits
  Findings findings;  ///< about `after` on this host

  [[nodiscard]] bool keeps_stack() const { return before == after; }
};

/// How far one environment got. With `if_changed`, one that was skipped has only its name.
struct Regenerated {
  std::string name;
  std::optional<Replan> replan{};
  std::vector<Difference> differences{};
  std::optional<Installed> installed{};
  std::exception_ptr error{};  ///< an Error; it does not stop the other environments
};

/// Keeps each environment's stack if it still fits. Otherwise it takes the lock's entry for this host, as the
/// rest of the lab does, or else plans the smallest change. With `upgrade` it plans afresh.
std::vector<Regenerated> regenerate(Workspace& workspace, const RegenerateOptions& options);

}  // namespace envforge::pipeline
