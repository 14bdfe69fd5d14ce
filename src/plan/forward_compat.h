// NVIDIA's forward-compatibility package lets a data-centre GPU run a CUDA that is newer than its driver. The
// data is manifests/matrix/forward_compat.yaml.
#pragma once

#include "plan/candidate.h"

namespace envforge::plan {

/// Why the package cannot work on the host. It is empty if it can. An unknown driver is no obstacle.
std::string obstacle_to(const ForwardCompatRow& package, const host::GpuCatalog& catalog,
                        const host::Host& host);

/// The newest release that works on the host, or null.
const ForwardCompatRow* forward_compat_for(const Matrix& matrix, const host::Host& host);

/// Adds a copy of each candidate for each release of the package that could run it.
void add_forward_compat(const Matrix& matrix, std::vector<Candidate>& candidates);

/// Whether the host's own driver is too old for the stack, and the stack's package works there.
bool uses_forward_compat(const Candidate& candidate, const host::Host& host);

/// The host as the stack's programs see it. Where they use the package, it has the package's driver.
host::Host as_seen_by(const Candidate& candidate, host::Host host);

}  // namespace envforge::plan
