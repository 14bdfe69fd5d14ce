// Which package each file of a stack belongs to.
#pragma once

#include "generation/generation.h"

namespace envforge {

/// A package of pip's or of conda's, or CUDA as a whole.
struct FileOwner {
  std::string name{};  ///< it is empty for a file of no package
  bool is_conda = false;

  auto operator<=>(const FileOwner&) const = default;
};

/// Reading every package's list of files takes a while, so make one only if there is a file to ask about.
class Owners {
 public:
  explicit Owners(const Generation& stack);

  /// A file that no package has installed belongs to the package whose folder of modules it is in.
  [[nodiscard]] FileOwner of(const std::string& path) const;

 private:
  std::map<std::string, FileOwner> files_;
};

std::map<FileOwner, std::string> versions_of_owners(const Generation& stack);

/// The store's folder that has the stack's interpreter. It is empty if there is none, or if that is not
/// known.
fs::path interpreter_folder(const Generation& stack);

}  // namespace envforge
