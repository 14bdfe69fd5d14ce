// Turns uv's failure into an error that names the requirement, who asked for it, and what to try.
#pragma once

#include "resolve/solver.h"

namespace envforge {

/// The error for a problem that would have a solution with a newer glibc. It is absent for any other.
Stop explain_by_glibc(Solver& solver, PipProblem problem, const UvFailure& failure);

/// For `cuda: none`. It refuses if a package has brought a build for CUDA of a framework that is not in the
/// stack, as it can with `framework: none`.
Stop require_builds_for_cpu(const Packages& packages, const Stack& stack, const Libraries& libraries);

/// For when a framework's own index cannot supply its build.
Refusal missing_index_build(const LibraryIndex& index, const UvFailure& failure);

Refusal explain_failure(const Solver& solver, const PipProblem& problem, const UvFailure& failure);

}  // namespace envforge
