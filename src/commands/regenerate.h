#pragma once

#include "install/install.h"
#include "locking/replanning.h"
#include "workspace/difference.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"

namespace envforge {

struct RegenerateOptions {
  std::string name;  ///< empty for every environment
  bool if_changed = false;
  bool upgrade = false;
  HostOptions hosts;
  SourceOptions sources;
  InstallOptions install;
};

/// How far one environment got. With `if_changed`, one that was skipped has only its name.
struct Regenerated {
  std::string name;
  std::vector<Replan> replans{};  ///< one for each host; the first is one whose stack changes, if any does
  std::vector<Difference> differences{};
  std::optional<Installed> installed{};
  std::exception_ptr error{};  ///< an Error; it does not stop the other environments
};

/// Gives the hosts stacks that fit, and takes nothing from an environment's other hosts. With `upgrade` it
/// plans afresh for them.
std::vector<Regenerated> regenerate(Workspace& workspace, const RegenerateOptions& options);

}  // namespace envforge
