#pragma once

#include "os/process.h"
#include "plan/matrix.h"

namespace envforge::doctor {

/// Says what is wrong if the first libcuda that the loader finds is of another driver than the kernel module.
Findings examine_libcuda(const Environ& env, const plan::Matrix& matrix, const host::Host& host);

}  // namespace envforge::doctor
