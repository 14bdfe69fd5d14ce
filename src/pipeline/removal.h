// The use cases that free disk space.
#pragma once

#include "pipeline/workspace.h"
#include "prefix/collect.h"

namespace envforge::pipeline {

struct Removed {
  std::size_t generations_in_use = 0;  ///< they stay until their jobs have ended
  Strings kernels;
};

Removed remove_environment(Workspace& workspace, const std::string& name);
std::vector<prefix::Garbage> collect_garbage(Workspace& workspace, const prefix::CollectOptions& options);

}  // namespace envforge::pipeline
