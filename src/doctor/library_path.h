#pragma once

#include "model/finding.h"
#include "os/process.h"
#include "util/version.h"

namespace envforge::doctor {

/// Stubs, a stray libcuda and second copies of CUDA in LD_LIBRARY_PATH and LD_PRELOAD.
Findings examine_library_path(const Environ& env, const Version& driver);

}  // namespace envforge::doctor
