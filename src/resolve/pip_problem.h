// What a request and its stack ask of uv.
#pragma once

#include "clients/uv_compile.h"
#include "plan/gpu_requirements.h"

namespace envforge {

/// The caller still has to give the platform and an interpreter.
PipProblem make_pip_problem(const plan::Matrix& matrix, const manifest::Request& request,
                            const plan::Candidate& candidate, const Strings& cuda_wheels);
/// The packages that other builds of the stack's frameworks have, each with the id of its framework.
StringMap other_names(const plan::Matrix& matrix, const plan::Candidate& candidate);
/// The same problem, with nothing asked for but the framework.
PipProblem framework_alone(PipProblem problem, const plan::Candidate& candidate);
/// The same problem, with any release of the framework on PyPI in place of the planned one.
PipProblem with_open_framework(PipProblem problem, const plan::Candidate& candidate);
/// A package of the solution that the tables know not to go with the stack, as a requirement for exactly that
/// release.
std::optional<plan::GpuRequirement> first_misfit(const plan::Matrix& matrix, const plan::Candidate& candidate,
                                                 const PipProblem& problem, const Packages& packages);

/// The name and the version of a package that the breakage affects in this solution. It is empty if there is
/// none.
std::string broken_by(const plan::Breakage& breakage, const Packages& packages);

}  // namespace envforge
