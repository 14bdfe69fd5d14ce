#pragma once

#include "lock/lock.h"
#include "os/files.h"

namespace envforge::lock {

/// A lock together with its text. The text stays as it was read until the content changes, so a lock in an
/// older format is copied as it is, and older releases of envforge can still read it.
class LockFile {
 public:
  LockFile() = default;
  static LockFile read(const fs::path& file);

  [[nodiscard]] const Lock& content() const { return content_; }
  [[nodiscard]] const std::string& text() const { return text_; }

  /// Returns whether `content` differs from what this held. If so, the text is now in the current format.
  bool update(Lock content);

 private:
  Lock content_;
  std::string text_;
};

Lock read_lock(const fs::path& file);
/// A lock lies beside its manifest, with the extension .lock.
fs::path lock_path_for(fs::path manifest);

}  // namespace envforge::lock
