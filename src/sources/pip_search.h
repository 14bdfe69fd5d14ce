// Finds the conditions under which uv has a solution: the Python, later dates for some packages, and which
// packages have no wheel.
#pragma once

#include "plan/package_facts.h"
#include "sources/uv_compile.h"

namespace envforge::sources {

/// How far a search may go from the problem that it is given.
struct SearchLimits {
  std::vector<Version> other_pythons;  ///< those that may take the place of the problem's, best first
  /// If a package has wheels only for one of these, the search fails and does not offer to build it.
  std::vector<Version> pythons_against_building{};
  std::optional<Date> framework_date{};  ///< the first date to try for a package that `as_of` rules out
  /// Returns an interpreter of that version, which it may have to download.
  std::function<fs::path(const Version&)> interpreter{};
  /// What earlier searches have learnt about which packages have wheels. --relax asks the same again and
  /// again.
  mutable std::map<std::string, bool> known_wheels{};
};

/// Changes `problem` until uv solves it, or nothing more helps. It runs no build script that `problem` does
/// not allow. Packages that would have to be built go into `problem.left_out`, and so the answer lacks them.
PipAnswer search(const Clients& clients, const plan::PackageFacts& facts, const SearchLimits& limits,
                 PipProblem& problem);

}  // namespace envforge::sources
