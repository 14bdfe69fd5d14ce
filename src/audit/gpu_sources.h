#pragma once

#include "model/library.h"
#include "os/files.h"

namespace envforge::audit {

/// Whether an unpacked package holds CUDA source, and modules that hand it to a compiler. That needs nvcc or
/// CUDA's headers, and a C++ compiler, in the environment itself.
bool compiles_when_run(const fs::path& folder, const Libraries& libraries);

}  // namespace envforge::audit
