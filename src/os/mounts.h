#pragma once

#include "os/files.h"
#include "os/process.h"
#include "util/text.h"

namespace envforge {

struct Mount {
  fs::path folder;
  std::string type;
  Strings options;

  /// Whether other machines can have the same files open.
  [[nodiscard]] bool is_on_network() const;
};

/// The file system that a real path lies on. It is empty where the system does not say, as on Windows.
Mount mount_of(const fs::path& folder, const Environ& env);

}  // namespace envforge
