#pragma once

#include "host/nvml.h"
#include "model/finding.h"
#include "os/process.h"

namespace envforge::host {

/// Where Windows puts the driver's libraries under WSL2.
constexpr std::string_view wsl_library_folder = "/usr/lib/wsl/lib";

/// This machine as it is now.
struct Machine {
  Host host;
  std::vector<Device> devices;
  Strings unread_models;  ///< GPUs that only the kernel module names, while NVML is down
  Findings findings;      ///< an error here means that no stack can work until the host is mended
};

/// Reads NVML, /proc and /sys. Having no GPU or driver is no fault.
/// ENVFORGE_SYSROOT in `env` names a folder that stands for / in those reads.
Machine detect(const Environ& env);

/// The folder that stands for /.
fs::path system_root(const Environ& env);
bool is_wsl2(const fs::path& root);
/// Of the loaded kernel module; empty if there is none.
Version module_version(const fs::path& root);
/// The names to open NVML by, in order.
Strings nvml_libraries(const Environ& env);

/// A few file reads whose result changes when the driver or the GPUs do.
/// Absent where files do not tell, and only detect() can.
std::optional<std::string> fingerprint(const Environ& env);

/// The module's version from the text of /proc/driver/nvidia/version, in its proprietary or open form.
Version parse_module_banner(std::string_view text);

}  // namespace envforge::host
