// For --relax: which pins must move so that there is a solution, and how little.
#pragma once

#include "clients/uv_compile.h"
#include "resolve/need.h"

namespace envforge {

/// Solves a problem, and may change its Python and its dates to do so.
using PipSolve = std::function<PipAnswer(PipProblem&)>;

/// `failure` is why `problem` has no solution. The result is empty if moving pins does not help.
std::vector<PinMove> find_pin_moves(const PipSolve& solve, const PipProblem& problem,
                                    const UvFailure& failure);

}  // namespace envforge
