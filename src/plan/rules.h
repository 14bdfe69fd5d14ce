// Decides whether a stack runs on a host.
#pragma once

#include "manifest/manifest.h"
#include "model/finding.h"
#include "plan/candidate.h"

namespace envforge::plan {

/// A driver branch's numbers run on past its name: 470 reached 475 on Windows.
constexpr unsigned numbers_in_branch = 10;

/// How well a stack fits. It has no messages, so it is cheap enough to compute for every candidate on every
/// host.
struct Fit {
  enum class Driver { enough, minor_compatible, too_old };

  Support cuda = Support::native;       ///< the worst of CUDA and cuDNN over all GPUs
  Support libraries = Support::native;  ///< the worst of the stack's libraries over all GPUs
  Driver driver = Driver::enough;
  bool jit_refused = false;
  bool gpu_is_too_new = false;  ///< for a library's own run-time compiler

  bool package_lacks_gpu = false;
  bool is_known_to_fail = false;
  bool has_known_problem = false;       ///< one that does not rule it out
  bool driver_cannot_read_ptx = false;  ///< that of a library which is partly native

  [[nodiscard]] int faults() const;
};

Fit assess(const Candidate& candidate, const host::Host& host, bool allow_jit);
/// Whether the host's own driver is too old for the stack.
bool needs_newer_driver(const Candidate& candidate, const host::Host& host);
/// Every driver at which the stack's fit to this host may change.
std::set<Version> turning_points_of(const Candidate& candidate, const host::Host& host);

/// The faults that only the tables know, since the files do have code for the GPU.
Findings known_problems(const Candidate& candidate, const host::Host& host, bool allow_jit);

enum class Detail { brief, full };

/// Puts the Fit into words. There is an error among the findings exactly when the Fit has a fault.
Findings explain_fit(const Candidate& candidate, const host::Host& real_host, bool allow_jit,
                     Detail detail = Detail::full);

/// Finds what rules a host out for every stack: the manifest's `driver` or `gpu` key, or a driver that cannot
/// run the host's GPUs.
Findings host_errors(const Matrix& matrix, const manifest::Request& request, const host::Host& host);

/// Whether `driver` is new enough. One that is given as a bare branch, "580", stands for a current release of
/// it.
bool reaches(const Version& driver, const Version& needed);
/// The driver that the toolkit was released for.
const DriverNeed& own_driver(const Candidate& candidate);
/// Whether the host's driver is below the one that NVIDIA documents for this cuDNN build.
bool cudnn_wants_newer_driver(const Candidate& candidate, const host::Host& host);
/// NVIDIA supports compiling its libraries' PTX for later GPUs only from cuDNN 9 on CUDA 12.
bool ptx_is_supported(const Version& cuda, const Version& cudnn);

}  // namespace envforge::plan
