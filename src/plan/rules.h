// Whether a stack runs on a host.
#pragma once

#include "manifest/manifest.h"
#include "model/finding.h"
#include "plan/stack.h"

namespace envforge::plan {

/// The verdict without the words, cheap enough to take for every candidate on every host.
struct Fit {
  enum class Driver { enough, minor_compatible, too_old };

  Support libraries = Support::native;  ///< the worst of CUDA and cuDNN over all GPUs
  Support framework = Support::native;
  Driver driver = Driver::enough;
  bool jit_refused = false;

  [[nodiscard]] int faults() const;
};

Fit assess(const Candidate& candidate, const host::Host& host, bool allow_jit);
/// The same verdict in words. It has an error exactly when the Fit has a fault.
Findings explain_fit(const Candidate& candidate, const host::Host& host, bool allow_jit);

/// What rules a host out whatever the stack: the manifest's `driver`, or a driver that cannot run its GPUs.
Findings host_errors(const Matrix& matrix, const manifest::Request& request, const host::Host& host);

/// The driver that the toolkit was released for.
const DriverNeed& own_driver(const Candidate& candidate);
/// Whether the host's driver is below the one that NVIDIA documents for this cuDNN build.
bool cudnn_wants_newer_driver(const Candidate& candidate, const host::Host& host);
/// NVIDIA supports compiling its libraries' PTX for later GPUs only from cuDNN 9 on CUDA 12.
bool ptx_is_supported(const Version& cuda, const Version& cudnn);

}  // namespace envforge::plan
