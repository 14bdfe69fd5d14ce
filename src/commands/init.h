#pragma once

#include "model/stack.h"
#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge {

struct InitOptions {
  fs::path manifest;
  std::string name;       ///< empty for the folder's name
  std::string framework;  ///< empty for the default one
  HostOptions hosts;
};

struct Initialised {
  fs::path path;
  Stack stack;
  Findings findings;
};

/// Writes a commented manifest that fits the hosts.
Initialised init(Workspace& workspace, const InitOptions& options);

}  // namespace envforge
