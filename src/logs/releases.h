// Looks up a framework's releases in the planner's tables, to judge one and to name a better one.
#pragma once

#include "plan/candidate.h"

namespace envforge::logs {

/// The CUDA in the name of a build, such as cu118, +cu118 or +pt21cu118. It is empty if there is none.
Version cuda_of_build(const std::string& build);

/// The builds of the newest release that starts with these numbers, with PyPI's own first.
std::vector<plan::Candidate> builds_of(const plan::Matrix& matrix, const Library& library,
                                       const Version& release);

/// Whether the stack has machine code for the host's GPUs, its CUDA knows them, and the driver is new enough.
bool is_made_for(const plan::Matrix& matrix, const plan::Candidate& stack, const host::Host& host);

/// Gives a text such as "CUDA 11.2 and cuDNN 8.1".
std::string cuda_and_cudnn(const plan::Candidate& stack);

/// Names the release that is nearest to `release` and is made for the host, and says how to install it. With
/// no library, the default one serves as an example. It is empty if nothing is known of the host, or nothing
/// fits.
std::string releases_that_fit(const plan::Matrix& matrix, const Library* library, const Version& release,
                              const host::Host& host);

/// Names the releases of the library that were built with this CUDA. It is empty if there is none.
std::string releases_built_with(const plan::Matrix& matrix, const Library& library, const Version& cuda);

}  // namespace envforge::logs
