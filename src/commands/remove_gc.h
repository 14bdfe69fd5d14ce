// The use cases that free disk space.
#pragma once

#include "cleanup/collect.h"
#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge {

struct Removed {
  std::size_t generations_in_use = 0;  ///< they stay until their jobs have ended
  Strings kernels;
};

Removed remove_environment(Workspace& workspace, const std::string& name);

struct GarbageOptions {
  CollectOptions collecting;
  std::string
      stack{};  ///< an environment or a manifest; only the packages of its stack for `hosts` are freed
  HostOptions hosts{};
  Strings users{};  ///< the homes and the results of those who use this home as their shared store
};

struct CollectedGarbage {
  std::vector<Garbage> garbage;
  Strings stacks{};        ///< the summaries of those that were to be freed
  std::uint64_t held = 0;  ///< the size of what stays only for `users`
  Strings users{};         ///< those who still need packages that would otherwise be freed
  Strings unread{};
};

CollectedGarbage collect_garbage(Workspace& workspace, GarbageOptions options);

}  // namespace envforge
