#pragma once

#include "os/files.h"

namespace envforge {

/// A folder in which many files are handled, each by its path from there. That takes half the time that whole
/// paths do.
class OpenFolder {
 public:
  /// A folder that cannot be opened behaves as an empty one in which nothing can be made.
  explicit OpenFolder(fs::path path);

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] FileStatus status_of(const std::string& file) const;
  /// The names in a folder, in no order. One that cannot be read has none.
  [[nodiscard]] Strings names_in(const std::string& folder) const;
  /// Its parent must exist. It is no error if the folder does too.
  void make_folder(const std::string& folder) const;
  /// Gives a file of `source` a further name here. Returns false if that is not possible.
  [[nodiscard]] bool link_from(const OpenFolder& source, const std::string& from,
                               const std::string& to) const;
  /// The same for a writable copy with the original's time. It is a reflink where the file system has those.
  [[nodiscard]] bool copy_from(const OpenFolder& source, const std::string& from,
                               const std::string& to) const;

 private:
  fs::path path_;
  File file_;
};

}  // namespace envforge
