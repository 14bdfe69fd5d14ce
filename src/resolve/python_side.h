// Resolves the interpreter and the Python packages of a stack, so that the two agree.
#pragma once

#include "resolve/resolve.h"

namespace envforge {

struct PythonSide {
  Version python;  ///< another than the plan's, if that one lacks wheels
  Packages interpreter;
  Packages packages;
  Packages build_tools;
  Strings extensions;
};

/// `cuda_wheels` are the requirements for the parts of CUDA that come as wheels.
Result<PythonSide> resolve_python(Solver& solver, const plan::Matrix& matrix, const Conditions& conditions,
                                  const plan::Candidate& candidate, const Strings& cuda_wheels);

/// Refuses unless the index has wheels for these requirements.
Stop require_wheels(Solver& solver, const plan::Matrix& matrix, const Stack& stack,
                    const Strings& requirements, const Platform& platform);

}  // namespace envforge
