#pragma once

#include "workspace/fetching.h"

namespace envforge {

/// Registers the environment as a Jupyter kernel, and returns the kernel's folder. It installs ipykernel if
/// need be.
fs::path register_kernel(Workspace& workspace, const std::string& name, bool cpu_only,
                         const SourceOptions& sources);
/// Returns the names of the kernels that it removed.
Strings remove_kernels(Workspace& workspace, const std::string& name);

}  // namespace envforge
