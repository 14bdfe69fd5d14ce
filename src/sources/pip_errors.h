// Turns uv's failure into an error that names the requirement, who asked for it, and what to try.
#pragma once

#include "sources/unavailable.h"
#include "sources/uv_compile.h"

namespace envforge::sources {

/// The error for a problem that would have a solution with a newer glibc. It is absent for any other.
std::optional<Unavailable> explain_by_glibc(const Clients& clients, PipProblem problem,
                                            const UvFailure& failure);

/// For `cuda: none`. It throws if a package has brought a build for CUDA of a framework that is not in the
/// stack, as it can with `framework: none`.
void require_builds_for_cpu(const Packages& packages, const Stack& stack, const Libraries& libraries);

Unavailable explain_failure(const Clients& clients, const PipProblem& problem, const UvFailure& failure);

}  // namespace envforge::sources
