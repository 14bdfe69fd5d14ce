// How a layer's Python packages are resolved on those of its base.
#pragma once

#include "resolve/pip_problem.h"
#include "resolve/resolve.h"

namespace envforge {

/// Holds the problem to the base. While all of that is kept, the solver is asked only about the layer's own
/// packages and what they need, which saves an answer from the index for each of the others.
void hold_to_base(const plan::Matrix& matrix, const Conditions& conditions, PipProblem& problem);

/// The solution with every package of the base that neither it nor a conda package replaces.
Packages with_base_packages(const lock::Entry& base, const Packages& of_conda, Packages solution);

/// Whether a layer may never replace the package.
bool is_part_of_stack(const plan::Matrix& matrix, const lock::Entry& base, const Package& package);

}  // namespace envforge
