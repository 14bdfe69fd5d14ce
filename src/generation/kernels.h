// Jupyter's kernel specs. They use the path envs/NAME, so they keep working after a regenerate.
#pragma once

#include "generation/environment.h"
#include "model/library.h"

namespace envforge {

/// Returns the spec's folder, whose name is the kernel's.
fs::path register_kernel(const Environment& environment, bool cpu, const Libraries& libraries,
                         const Environ& env);
/// Returns the names of those that it removed.
Strings remove_kernels(const Environment& environment, const Environ& env);

bool has_kernel(const Environment& environment, const Environ& env);

}  // namespace envforge
