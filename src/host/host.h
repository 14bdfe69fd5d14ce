#pragma once

#include "model/gpu_code.h"
#include "util/version.h"

namespace envforge::host {

struct Gpu {
  std::string name;  ///< empty when only the capability was given
  Capability capability = 0;

  /// "GeForce RTX 3090 (compute capability 8.6)"
  [[nodiscard]] std::string label() const;
};

/// What planning needs to know of a machine, detected or described.
struct Host {
  std::string name;
  bool wsl2 = false;  ///< then `driver` is the Windows number
  Version driver;     ///< empty when there is none or it is unknown
  Version glibc{"2.28"};
  std::vector<Gpu> gpus;

  /// "driver 580.65.06, GeForce RTX 3090"
  [[nodiscard]] std::string summary() const;
  /// The driver and the kinds of GPU: equal for hosts that every stack treats alike.
  [[nodiscard]] std::string kind() const;
};

}  // namespace envforge::host
