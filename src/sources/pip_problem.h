// What a request and its stack ask of uv.
#pragma once

#include "sources/uv_compile.h"

namespace envforge::sources {

/// The caller still has to give the platform and an interpreter.
PipProblem make_pip_problem(const plan::Matrix& matrix, const manifest::Request& request,
                            const plan::Candidate& candidate, const Strings& cuda_wheels);
/// The packages that other releases of the stack's framework have, apart from the planned one.
Strings other_names(const plan::Matrix& matrix, const plan::Candidate& candidate);
/// The same problem, with nothing asked for but the framework.
PipProblem framework_alone(PipProblem problem, const plan::Candidate& candidate);
/// The same problem, with any release of the framework on PyPI in place of the planned one.
PipProblem with_open_framework(PipProblem problem, const plan::Candidate& candidate);
/// The name and the version of a package that the breakage affects in this solution. It is empty if there is
/// none.
std::string broken_by(const plan::Breakage& breakage, const Packages& packages);

}  // namespace envforge::sources
