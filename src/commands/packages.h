// Which packages are installed, here or across a lab.
#pragma once

#include "model/package.h"
#include "workspace/workspace.h"

namespace envforge {

struct FoundPackage {
  std::string host;  ///< empty in this home
  std::string environment;
  InstalledPackage package;
  std::vector<std::size_t> stacks{};  ///< the numbers of those that have it; empty if there is only one stack
};

struct FoundPackages {
  std::vector<FoundPackage> packages;
  Strings unread;  ///< the environments and the hosts of which nothing could be learnt
};

/// Each of `places` is an environment's name, a result of `check --json`, or a folder of results. With none,
/// every environment is searched. A package is found if it meets any of the `requirements`, or if there are
/// none.
FoundPackages find_packages(Workspace& workspace, const Strings& places, const Strings& requirements);

}  // namespace envforge
