// A few old wheels have a requirement that pip once let pass and uv refuses. An override can take its place.
#pragma once

#include "resolve/solver.h"

namespace envforge {

/// Reads the wheel's own metadata, and puts the problem's overrides in place of the lines that cannot be
/// parsed. `release` is NAME==VERSION. If an override is missing, the refusal names it.
Result<FixedMetadata> repair_metadata(Solver& solver, const PipProblem& problem, const std::string& release);

}  // namespace envforge
