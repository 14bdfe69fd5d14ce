#pragma once

#include "base/finding.h"
#include "base/process.h"
#include "base/version.h"

namespace envforge::doctor {

/// Stubs, a stray libcuda and second copies of CUDA in LD_LIBRARY_PATH and LD_PRELOAD.
Findings examine_library_path(const Environ& env, const Version& driver);

}  // namespace envforge::doctor
