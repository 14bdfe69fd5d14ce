#pragma once

#include <map>
#include <memory>

#include "os/files.h"

namespace envforge {

/// Follows the large files that this process's children are writing under a folder, as `tail -f` would. Each
/// part is hashed while it is still in memory, sent to the disk, and dropped from the page cache. So the
/// files need not be read back or waited for afterwards, and gigabytes of libraries do not push everything
/// else out of memory. On Windows, and on file systems other than ext4 and XFS, it follows nothing.
class GrowingFiles {
 public:
  struct Hashed {
    std::uint64_t size;
    std::string hash;  ///< a ContentHash
  };

  /// Files with one of these endings are left alone, because the child will read them again.
  explicit GrowingFiles(const fs::path& folder, Strings other_endings = {});
  GrowingFiles(const GrowingFiles&) = delete;
  GrowingFiles& operator=(const GrowingFiles&) = delete;
  ~GrowingFiles();

  /// Call this several times a second while the children work.
  void look();
  /// Ends the work on the files that are now under `tree`, which must be complete. Their paths start there.
  std::map<std::string, Hashed> finish(const fs::path& tree);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace envforge
