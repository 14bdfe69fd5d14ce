#pragma once

#include <functional>

#include "resolve/interpreter.h"
#include "resolve/pin_moves.h"

namespace envforge {

/// Solves the interpreter with these specs besides the manifest's.
using CondaSolve = std::function<Result<std::vector<CondaRecord>>(const Strings&)>;

/// Where conda and PyPI would each install a package, conda's copy is the only one, at the version that both
/// accept. This changes `packages` and `records` to that.
Stop agree_with_conda(const CondaSolve& solve_conda, const PipSolve& solve_pip, const PipProblem& problem,
                      Packages& packages, std::vector<CondaRecord>& records);

}  // namespace envforge
