#pragma once

#include "host/detect.h"
#include "plan/matrix.h"

namespace envforge::doctor {

/// Finds the faults of the driver, the devices and the variables. They affect every environment.
Findings examine_host(const host::Machine& machine, const plan::Matrix& matrix, const Environ& env);

/// Gives a text such as "python (pid 12, 3.0 GB)".
std::string describe_process(const host::GpuProcess& process);

}  // namespace envforge::doctor
