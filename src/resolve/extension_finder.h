// Finds out, while the packages are being resolved, which of them are extensions.
#pragma once

#include "resolve/resolve.h"

namespace envforge {

class ExtensionFinder {
 public:
  ExtensionFinder(const plan::Matrix& matrix, const plan::Candidate& candidate, const Conditions& conditions,
                  const Locations& locations)
      : matrix_(matrix), candidate_(candidate), conditions_(conditions), locations_(locations) {}

  /// Whether an earlier try has shown that the package with this name or place is one.
  [[nodiscard]] bool is_known(const std::string& name_or_place) const;
  /// Extensions are built with the environment's own packages, so their tools must be among those.
  void add_tools(PipProblem& problem) const;

  /// These two stop the attempt if the source package is an extension that was not yet known, or if the stack
  /// lacks its framework. `place` is empty for a package on an index.
  [[nodiscard]] Stop notice(const std::string& name, const std::string& place) const;
  [[nodiscard]] Stop notice_failure(const std::string& name_or_place, const UvFailure& failure) const;

  /// The same for a source package of a solution, by what its files and the manifest's switches show.
  [[nodiscard]] Stop notice_contents(const Package& package, const plan::SourceContents& contents) const;
  /// The same for a package whose files show that it compiles while it runs.
  [[nodiscard]] Stop notice_compiling(Solver& solver, const std::string& name) const;

  /// The extensions in a solution. It refuses if a package compiles while it runs, and there is no nvcc.
  Result<Strings> names_among(const Packages& packages, const PipProblem& problem) const;

 private:
  [[nodiscard]] bool is_among(const Strings& extensions, const std::string& name_or_place) const;
  [[nodiscard]] fs::path folder_at(const std::string& place) const;
  [[nodiscard]] Stop found(const std::string& name_or_place, const Library& library) const;

  const plan::Matrix& matrix_;
  const plan::Candidate& candidate_;
  const Conditions& conditions_;
  const Locations& locations_;
};

}  // namespace envforge
