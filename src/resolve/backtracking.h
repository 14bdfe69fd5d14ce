#pragma once

#include "resolve/pin_moves.h"
#include "resolve/solver.h"

namespace envforge {

/// If a dependency of a package has no wheel, uv goes back to a release from before it had that dependency,
/// however old. This holds each package that the user names to its release of a year before `as_of`, and each
/// locked one to its version, where a search can then solve the problem on the same day and Python. Returns
/// whether it has changed `problem`.
bool hold_up_old_releases(Solver& solver, const PipSolve& search, const Packages& solution,
                          PipProblem& problem);

}  // namespace envforge
