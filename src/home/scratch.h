#pragma once

#include <functional>

#include "os/file_lock.h"

namespace envforge {

/// A private folder for unfinished work, which is removed with this object. It is on the store's file system,
/// so that finished work can be renamed into the store.
class Scratch {
 public:
  explicit Scratch(const fs::path& parent);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const fs::path& path() const { return path_; }

  /// Calls `visit` for each scratch folder whose process has died. The folder is locked during the call.
  static void for_each_abandoned(const fs::path& parent, const std::function<void(const fs::path&)>& visit);

 private:
  fs::path path_;
  std::optional<FileLock> lock_;
};

}  // namespace envforge
