#pragma once

#include "os/files.h"
#include "util/reporter.h"

namespace envforge {

/// An advisory lock on a file. It is held until this object is destroyed or the process dies.
class FileLock {
 public:
  enum class Mode { shared, exclusive };

  /// Waits for the lock as long as it takes. It tells the user once: "Waiting for another envforge that is
  /// ACTIVITY".
  static FileLock wait(const fs::path& path, Mode mode, Reporter& reporter, std::string_view activity);
  static std::optional<FileLock> attempt(const fs::path& path, Mode mode);
  /// Whether anyone holds a lock on the file. This needs no right to write, and makes no file.
  static bool is_held(const fs::path& path);

  /// Waits for an exclusive lock on a folder. That needs no right to write, and leaves no file there. It does
  /// not reach other nodes.
  static FileLock wait_for_folder(const fs::path& folder, Reporter& reporter, std::string_view activity);

 private:
  explicit FileLock(File file) : file_(std::move(file)) {}
  File file_;
};

/// Takes a shared lock through a descriptor, which may be read-only. Returns false if someone holds an
/// exclusive lock.
bool hold_shared(int descriptor);

}  // namespace envforge
