// Finds the conditions under which uv has a solution: the Python, later dates for some packages, and which
// packages have no wheel.
#pragma once

#include "plan/package_facts.h"
#include "resolve/solver.h"

namespace envforge {

/// How far a search may go from the problem that it is given.
struct SearchLimits {
  std::vector<Version> other_pythons;  ///< those that may take the place of the problem's, best first
  /// If a package has wheels only for one of these, the search fails and does not offer to build it.
  std::vector<Version> pythons_against_building{};
  std::optional<Date> framework_date{};  ///< the first date to try for a package that `as_of` rules out
};

/// Changes `problem` until uv solves it, or nothing more helps. It runs no build script that `problem` does
/// not allow. Packages that would have to be built go into `problem.left_out`, and so the answer lacks them.
/// It refuses only a wheel whose metadata cannot be repaired.
Result<PipAnswer> search_for_solution(Solver& solver, const plan::PackageFacts& facts,
                                      const SearchLimits& limits, PipProblem& problem);

}  // namespace envforge
