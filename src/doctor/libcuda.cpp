#include "doctor/libcuda.h"

#include <fmt/format.h>

#include "audit/binaries.h"
#include "doctor/library_path.h"
#include "host/detect.h"
#include "os/conventions.h"
#include "plan/forward_compat.h"

namespace envforge::doctor {

Findings examine_libcuda(const Environ& env, const plan::Matrix& matrix, const host::Host& host) {
  const Strings on_path = folders_in(env, library_path_variable);
  const std::vector<fs::path> folders =
      audit::system_library_folders(host::system_root(env), join(on_path, ":"));
  const auto folder = std::ranges::find_if(
      folders, [](const fs::path& each) { return may_list(each) && is_file(each / host::driver_library); });
  if (on_windows || folder == folders.end() || host.driver.empty()) return {};
  const std::string file = real_path(*folder / host::driver_library);
  const Version version = Version::leading(file.substr(std::min(file.rfind(".so."), file.size() - 4) + 4));
  // The system's own differs from the module only until a reboot, which detection reports.
  const bool is_on_path = has(on_path, folder->string());
  if (version[0] < 100 || version == host.driver || (!is_on_path && !contains(file, "/compat"))) return {};

  const std::string has = fmt::format("{} has libcuda {}, and the driver is {}", folder->string(),
                                      version.text(), host.driver.text());
  const std::string fix =
      is_on_path ? path_without(on_path, folder->string())
                 : fmt::format(
                       "take that folder out of the files in /etc/ld.so.conf.d and run `ldconfig`. In a "
                       "container, leave it out of the image, or hide it: `docker run --tmpfs {} ...`",
                       folder->string());
  if (version < host.driver)
    return {{Cause::wrong_library, Severity::error,
             has + ". A libcuda that is older than the driver gives error 803", fix}};
  const auto other =
      std::ranges::find_if(host.gpus, [&](const host::Gpu& gpu) { return !matrix.gpus.is_data_centre(gpu); });
  // NVIDIA allows some workstation cards too, and does not list them.
  if (other != host.gpus.end())
    return {{Cause::wrong_library,
             contains(lower(other->name), "geforce") || contains(lower(other->name), "titan")
                 ? Severity::error
                 : Severity::warning,
             fmt::format("{}. A newer libcuda is for data-centre GPUs, so {} may give error 804", has,
                         other->name),
             fix + ". Then update the driver, or take an older CUDA"}};
  const auto known = std::ranges::find_if(
      matrix.forward_compat, [&](const plan::ForwardCompatRow& row) { return row.driver[0] == version[0]; });
  if (known == matrix.forward_compat.end())
    return {{Cause::wrong_library, Severity::warning,
             has + ". That works only if NVIDIA's forward-compatibility package lists this driver's branch",
             fix}};
  const std::string obstacle =
      host.gpus.empty() || version[0] == host.driver[0] ? "" : plan::obstacle_to(*known, matrix.gpus, host);
  if (obstacle.empty())
    return {{Cause::harmless, Severity::info,
             has + ". That is NVIDIA's forward-compatibility package, which fits this machine", ""}};
  return {{Cause::wrong_library, Severity::error,
           fmt::format("{}. That is NVIDIA's forward-compatibility package, and {}", has, obstacle),
           fix + ". With `forward_compat: allow` in its manifest, envforge takes a release that fits"}};
}

}  // namespace envforge::doctor
