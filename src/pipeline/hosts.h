// The machines that a command plans for.
#pragma once

#include "plan/matrix.h"

namespace envforge::pipeline {

/// The values of --host, --driver and --gpu, as they were typed.
struct HostOptions {
  Strings files;
  std::string driver;
  Strings gpus;

  [[nodiscard]] bool any() const { return !files.empty() || !driver.empty() || !gpus.empty(); }
};

std::vector<host::Gpu> described_gpus(const HostOptions& options, const plan::Matrix& matrix);
/// The described hosts, or else `base`. A driver alone means `base` with that driver.
std::vector<host::Host> choose_hosts(const HostOptions& options, const plan::Matrix& matrix,
                                     const host::Host& base);

}  // namespace envforge::pipeline
