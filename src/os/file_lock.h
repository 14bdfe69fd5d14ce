#pragma once

#include "os/files.h"
#include "util/reporter.h"

namespace envforge {

/// An advisory lock, held until the object goes or the process dies.
class FileLock {
 public:
  enum class Mode { shared, exclusive };

  /// Waits as long as it takes, and says so once: "waiting for another envforge that is ACTIVITY".
  static FileLock wait(const fs::path& path, Mode mode, Reporter& reporter, std::string_view activity);
  static std::optional<FileLock> attempt(const fs::path& path, Mode mode);

 private:
  explicit FileLock(File file) : file_(std::move(file)) {}
  File file_;
};

/// Takes a shared lock through a descriptor that may be read-only. False if an exclusive one is held.
bool hold_shared(int descriptor);

}  // namespace envforge
