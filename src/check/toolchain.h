#pragma once

#include "check/gpus.h"

namespace envforge::check {

/// Compiles and links a program with the installation's nvcc, and runs it on each of `targets`.
void check_toolchain(const Installation& installation, const std::vector<Target>& targets,
                     const fs::path& work, std::chrono::seconds timeout, Report& report);

}  // namespace envforge::check
