#pragma once

#include "os/process.h"

namespace envforge {

/// A shared file system whose locks do not reach its other nodes.
struct LocalLocks {
  std::string message;
  std::string fix;
};

/// It is absent if the mount of `folder` is not shared, or passes locks on.
std::optional<LocalLocks> find_local_locks(const fs::path& folder, const Environ& env);

}  // namespace envforge
