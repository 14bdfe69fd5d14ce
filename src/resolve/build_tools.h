// The packages that the folders under `pip` are built with.
#pragma once

#include "plan/matrix.h"
#include "resolve/solver.h"

namespace envforge {

/// What the folder's pyproject.toml asks for in order to build it, apart from the frameworks.
manifest::Requirements tools_for_folder(const plan::Matrix& matrix, const fs::path& folder);

/// Locks the tools of each folder among `packages`, which solve `problem`. A mirror needs them, since it is
/// used with no other index.
Packages lock_build_tools(Solver& solver, const plan::Matrix& matrix, const PipProblem& problem,
                          const Packages& packages);

}  // namespace envforge
