#pragma once

#include "home/listing.h"
#include "os/process.h"
#include "plan/stack.h"

namespace envforge::check {

/// The CUDA installation under test.
struct Installation {
  std::vector<fs::path> library_folders;
  std::vector<fs::path> roots;       ///< a loaded library must lie under one of these
  Strings required;                  ///< libraries beyond those that the check itself uses: "libcufft"
  std::optional<plan::Stack> stack;  ///< absent for a CUDA that envforge did not install
  Listing recorded;                  ///< the files of library_folders[0] as they were installed
  fs::path python;
  fs::path nvcc;
  bool allow_jit = false;
  Environ env;         ///< what its programs run with
  std::string repair;  ///< what to advise when its files are wrong
};

/// A CUDA in folders that the user names: a toolkit, a conda environment, site-packages/nvidia.
Installation external_installation(const std::vector<fs::path>& homes, const fs::path& python, Environ env);

/// The shared libraries in a subject's folders.
class LibraryFiles {
 public:
  explicit LibraryFiles(const std::vector<fs::path>& folders);

  /// "libcublas" gives the file that programs ask the loader for, libcublas.so.12; or empty.
  [[nodiscard]] fs::path find(const std::string& stem) const;
  [[nodiscard]] Strings stems_starting(std::string_view start) const;
  /// The version in the name of the file that `stem` resolves to.
  [[nodiscard]] Version version_of(const std::string& stem) const;

 private:
  std::map<std::string, fs::path> files_;
};

/// Whether a file belongs to the CUDA toolkit or to cuDNN. The driver's do not.
bool is_toolkit_library(const fs::path& file);

}  // namespace envforge::check
