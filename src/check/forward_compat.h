// The check of an environment that runs through NVIDIA's forward-compatibility package. The tables may be
// wrong about a GPU or a driver, and only running it tells.
#pragma once

#include "check/installation.h"
#include "check/report.h"
#include "host/detect.h"

namespace envforge::check {

/// Returns false, and says so in the report, if the package's libcuda is gone.
bool require_forward_compat_files(const Installation& installation, Report& report);
/// Names the package in the faults that it has caused or may have caused, with the way to do without it.
void blame_forward_compat(const Installation& installation, const host::Machine& machine, Report& report);

}  // namespace envforge::check
