#pragma once

#include "host/detect.h"
#include "plan/matrix.h"

namespace envforge::doctor {

/// What is wrong with the driver, the devices and the variables, whatever environment is used.
Findings examine_host(const host::Machine& machine, const plan::Matrix& matrix, const Environ& env);

/// "python (pid 12, 3.0 GB)"
std::string describe_process(const host::GpuProcess& process);

}  // namespace envforge::doctor
