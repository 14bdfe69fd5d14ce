// Runs the build scripts that resolving cannot do without, each only after consent.
#pragma once

#include "resolve/extension_finder.h"
#include "resolve/pip_search.h"

namespace envforge {

class SourceBuilds {
 public:
  /// It changes `problem` and `limits` as it lets scripts run. The arguments must outlive this object.
  SourceBuilds(Solver& solver, const plan::Matrix& matrix, const Conditions& conditions,
               const ExtensionFinder& extensions, PipProblem& problem, SearchLimits& limits)
      : solver_(solver),
        matrix_(matrix),
        conditions_(conditions),
        extensions_(extensions),
        problem_(problem),
        limits_(limits) {}

  /// Searches, and lets the build scripts of extensions see the framework if they turn out to need it.
  /// `place` is set while the package's name is not yet known.
  Result<PipAnswer> search_with_builds(PipProblem& problem, const std::string& place = {});
  /// Learns the name of a package that is given by its place.
  Stop name_direct_package(manifest::Requirement& requirement);
  /// Lets the packages that a solution has left out be built, and returns their names.
  Result<Strings> allow_left_out(const Packages& packages);

 private:
  /// A build script must run on the Python that it builds for.
  Stop prepare_to_build(PipProblem& problem) const;
  /// Asking the user is left until no other way is found, such as a wheel for a newer glibc.
  [[nodiscard]] Stop require_consent(const Strings& scripts) const;
  /// A package whose wheels need a newer glibc looks like one that has none, but building it is seldom what
  /// is wanted.
  [[nodiscard]] Stop require_consent_to_build(const Packages& packages) const;
  /// This needs consent only if the metadata is not static.
  Stop read_metadata(PipProblem& alone, manifest::Requirement& requirement);

  Solver& solver_;
  const plan::Matrix& matrix_;
  const Conditions& conditions_;
  const ExtensionFinder& extensions_;
  PipProblem& problem_;
  SearchLimits& limits_;
  bool has_framework_ = false;  ///< build scripts run in the installed stack from now on
};

}  // namespace envforge
