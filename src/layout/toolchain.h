// nvcc and its host compiler in a generation.
#pragma once

#include "activate/launch.h"
#include "lock/lock.h"
#include "model/gpu_code.h"
#include "plan/matrix.h"

namespace envforge {

/// Refuses a folder with special characters in its path, because nvcc and GCC put their own paths into
/// command lines without quotes.
void require_plain_path(const fs::path& folder);

/// Makes the generation's nvcc use the GCC in `compiler` and compile for `gpus`. Returns the variables that
/// build systems read.
std::vector<activate::Variable> install_toolchain(const fs::path& root, const fs::path& compiler,
                                                  const lock::Entry& entry,
                                                  const std::vector<Capability>& gpus,
                                                  const plan::Matrix& matrix);

/// For each GPU, chooses the newest of `targets` whose machine code runs on it. If there is none, it chooses
/// PTX of the newest older one.
GpuCode code_for(const std::vector<Capability>& gpus, const std::vector<Capability>& targets);

}  // namespace envforge
