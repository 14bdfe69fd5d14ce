#pragma once

#include <set>

#include "model/gpu_code.h"
#include "model/platform.h"
#include "util/version.h"

namespace envforge::host {

struct Gpu {
  std::string name;  ///< empty when only the capability was given
  Capability capability = 0;

  /// Gives a text such as "GeForce RTX 3090 (compute capability 8.6)".
  [[nodiscard]] std::string label() const;
};

/// What planning needs to know of a machine, detected or described.
struct Host {
  std::string name;
  bool wsl2 = false;  ///< under WSL2, `driver` is the version of the Windows driver
  Version driver;     ///< empty when there is none or it is unknown
  Platform platform{};
  std::vector<Gpu> gpus;

  /// The name as a message shows it.
  [[nodiscard]] std::string label() const;
  /// Gives a text such as "driver 580.65.06, GeForce RTX 3090".
  [[nodiscard]] std::string summary() const;
  /// The driver and the compute capabilities. Generations store this text to notice a change, so it must stay
  /// as it is.
  [[nodiscard]] std::string kind() const;
  [[nodiscard]] std::set<Capability> capabilities() const;
};

/// What `os` may be in a host file, for an error message.
constexpr const char* system_names = "linux, wsl2 or windows";
constexpr const char* no_windows_on_arm = "envforge does not support Windows on Arm";
/// Returns false if the name is not one of those.
bool set_system(Host& host, std::string_view name);
std::string system_name(const Host& host);

using Hosts = std::vector<Host>;

/// The name of a host that --gpu describes.
constexpr const char* described_name = "described";

}  // namespace envforge::host
