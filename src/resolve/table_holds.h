// Holds a solution to what the tables know, and uv does not.
#pragma once

#include "resolve/pin_moves.h"
#include "resolve/resolve.h"

namespace envforge {

/// The packages under `pip` are held to their builds from the start. This holds those that only come with
/// them.
Stop hold_gpu_packages(const plan::Matrix& matrix, const Conditions& conditions, const PipSolve& search,
                       PipProblem& problem, Packages& packages);

/// Keeps out the releases that are known to break a package of the solution.
void avoid_breakages(Solver& solver, const plan::Matrix& matrix, const PipSolve& search, PipProblem& problem,
                     Packages& packages);

}  // namespace envforge
