#pragma once

#include <functional>

#include "os/file_lock.h"

namespace envforge {

/// A private folder for unfinished work, which is removed with this object. It is on the store's file system,
/// so that finished work can be renamed into the store.
class Scratch {
 public:
  explicit Scratch(const fs::path& parent);
  /// For a command that only reads. If `parent` is read-only or full, the folder is made in `temporary`.
  Scratch(const fs::path& parent, const fs::path& temporary);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const fs::path& path() const { return path_; }

  /// Calls `visit` for each scratch folder whose process has died. The folder is locked during the call.
  static void for_each_abandoned(const fs::path& parent, const std::function<void(const fs::path&)>& visit);
  /// The same folders as they are now, found with no right to write.
  static std::vector<fs::path> abandoned(const fs::path& parent);

 private:
  void make_in(const fs::path& parent);

  fs::path path_;
  std::optional<FileLock> lock_;
};

}  // namespace envforge
