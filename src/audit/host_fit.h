// Whether a host's processor, glibc, driver and GPUs can run a package.
#pragma once

#include "audit/advice.h"
#include "model/finding.h"

namespace envforge::audit {

/// Whether the host's driver and GPUs can run a build for this major version of CUDA.
bool runs_cuda(const plan::Matrix& matrix, const host::Host& host, unsigned cuda);

/// The GPUs that the package's main parts have code for.
GpuCode code_of(const PackageParts& package);

void judge_host_fit(const plan::Matrix& matrix, const PackageParts& package, const host::Host& host,
                    const Advice& advice, Findings& findings);

}  // namespace envforge::audit
