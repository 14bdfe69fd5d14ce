// Finds out, while the packages are being resolved, which of them are extensions.
#pragma once

#include "sources/resolve.h"
#include "sources/uv_compile.h"

namespace envforge::sources {

/// Thrown if a package turns out to need nvcc, which changes what the rest of the stack is made of.
struct CompilerNeeded : std::exception {
  CompilerNeeded(std::string name_or_place, bool extension)
      : package(std::move(name_or_place)), is_extension(extension) {}
  std::string package;
  bool is_extension;  ///< otherwise it needs nvcc only while it runs
};

class ExtensionFinder {
 public:
  ExtensionFinder(const plan::Matrix& matrix, const plan::Candidate& candidate, const ResolveOptions& options,
                  const Locations& locations)
      : matrix_(matrix), candidate_(candidate), options_(options), locations_(locations) {}

  /// Whether an earlier try has shown that the package with this name or place is one.
  [[nodiscard]] bool is_known(const std::string& name_or_place) const;
  /// Extensions are built with the environment's own packages, so their tools must be among those.
  void add_tools(PipProblem& problem) const;

  /// These two throw CompilerNeeded if the source package is an extension that was not yet known, or
  /// OtherLibraryNeeded if the stack lacks its framework. `place` is empty for a package on an index.
  void notice(const std::string& name, const std::string& place) const;
  void notice_failure(const std::string& name_or_place, const UvFailure& failure) const;

  /// The extensions in a solution. This throws CompilerNeeded if a package compiles while it runs, and there
  /// is no nvcc.
  [[nodiscard]] Strings names_among(const Packages& packages, const PipProblem& problem,
                                    bool has_toolchain) const;

 private:
  [[nodiscard]] bool is_among(const Strings& extensions, const std::string& name_or_place) const;
  [[nodiscard]] fs::path folder_at(const std::string& place) const;
  void found(const std::string& name_or_place, const Library& library) const;

  const plan::Matrix& matrix_;
  const plan::Candidate& candidate_;
  const ResolveOptions& options_;
  const Locations& locations_;
};

}  // namespace envforge::sources
