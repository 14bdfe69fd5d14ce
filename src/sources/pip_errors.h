// Turns uv's failure into an error that names the requirement, who asked for it, and what to try.
#pragma once

#include "sources/unavailable.h"
#include "sources/uv_compile.h"

namespace envforge::sources {

Unavailable explain_failure(const Clients& clients, const PipProblem& problem, const UvFailure& failure);

}  // namespace envforge::sources
