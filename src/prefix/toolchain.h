// nvcc and its host compiler in a generation.
#pragma once

#include "activate/launch.h"
#include "lock/lock.h"

namespace envforge::prefix {

/// nvcc and GCC paste their own paths into command lines unquoted.
void require_plain_path(const fs::path& folder);

/// Connects the nvcc in `root`'s cuda/ to the GCC in `compiler`, and aims it at `gpus`. Returns what build
/// systems read.
std::vector<activate::Variable> install_toolchain(const fs::path& root, const fs::path& compiler,
                                                  const std::vector<Capability>& gpus);

/// For each GPU the newest of `targets` whose machine code runs on it, or else PTX of the newest below it.
GpuCode code_for(const std::vector<Capability>& gpus, const std::vector<Capability>& targets);

}  // namespace envforge::prefix
