#pragma once

#include "check/report.h"
#include "home/listing.h"
#include "model/finding.h"
#include "model/library.h"
#include "model/stack.h"
#include "os/process.h"

namespace envforge::check {

/// An installed package that the tables know to use the GPU.
struct KnownPackage {
  std::string name;
  std::string version;
  std::string module;
  bool is_asked_for = false;  ///< the manifest names it
};

/// NVIDIA's forward-compatibility package, on a machine that uses it.
struct ForwardCompat {
  Version version;
  fs::path folder;
  std::string way_out;  ///< how to get the best stack that does without it
};

/// The CUDA installation under test.
struct Installation {
  std::vector<fs::path> library_folders;
  std::vector<fs::path> roots;      ///< a loaded library must lie under one of these
  Strings required;                 ///< libraries beyond those that the check itself uses: "libcufft"
  std::optional<Stack> stack;       ///< absent for a CUDA that envforge did not install
  Listing recorded;                 ///< the files of library_folders[0] as they were installed
  std::vector<Library> frameworks;  ///< the stack's; or without a stack, all that its Python might have
  std::vector<KnownPackage> packages;
  std::optional<CarriedOver> carried_over;
  Findings audited;  ///< what the audit has found in its packages
  fs::path python;
  fs::path nvcc;
  std::optional<ForwardCompat> forward_compat;
  bool allow_jit = false;
  bool expects_ptx = false;  ///< the driver will have to compile a whole library for a GPU of this machine
  std::string name;          ///< empty for a CUDA that envforge did not install
  Environ env;               ///< what its programs run with
  std::string repair;        ///< what to advise when its files are wrong
};

/// Describes a CUDA that envforge did not install, such as a toolkit, a conda environment or
/// site-packages/nvidia.
Installation external_installation(const std::vector<fs::path>& homes, const fs::path& python,
                                   const Libraries& known, Environ env);

/// The shared libraries in an installation's folders.
class LibraryFiles {
 public:
  explicit LibraryFiles(const std::vector<fs::path>& folders);

  /// Returns the file that programs load, such as libcublas.so.12 for "libcublas". The path is empty if there
  /// is none.
  [[nodiscard]] fs::path find(const std::string& stem) const;
  [[nodiscard]] Strings stems_starting(std::string_view start) const;
  /// The version in the name of the file that `stem` resolves to.
  [[nodiscard]] Version version_of(const std::string& stem) const;

 private:
  std::map<std::string, fs::path> files_;
};

}  // namespace envforge::check
