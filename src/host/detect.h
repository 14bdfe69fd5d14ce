#pragma once

#include "host/nvml.h"
#include "model/finding.h"
#include "os/process.h"

namespace envforge::host {

/// Where Windows puts the driver's libraries under WSL2.
constexpr std::string_view wsl_library_folder = "/usr/lib/wsl/lib";

constexpr const char* jetson_is_unsupported =
    "envforge does not support the GPUs of Jetson boards, whose driver and CUDA are part of JetPack";
constexpr const char* jetson_advice =
    "use NVIDIA's wheels or containers for your JetPack release; with `cuda: none`, envforge makes "
    "environments for the CPU";

constexpr const char* driver_advice_on_windows =
    "restart Windows; if Device Manager shows the GPU as disabled or faulty, enable it there or install "
    "NVIDIA's driver again";
/// The driver's part of CUDA.
constexpr const char* driver_library = on_windows ? "nvcuda.dll" : "libcuda.so.1";

/// This machine as it is now.
struct Machine {
  Host host;
  std::vector<Device> devices;
  Strings unread_models;  ///< GPUs that are known only by name, because NVML could not describe them
  Findings findings;      ///< an error with no `devices` means that no stack can work until the host is fixed
};

/// Reads NVML, /proc and /sys. It is not an error to have no GPU or driver. If ENVFORGE_SYSROOT is set in
/// `env`, that folder is read in place of /.
Machine detect(const Environ& env, const Notify& notify);

/// Returns ENVFORGE_SYSROOT, or else / or the drive that Windows is on.
fs::path system_root(const Environ& env);
/// Where the driver keeps what it has compiled from PTX. It is empty if the user has no home folder.
std::string usual_compile_cache(const Environ& env);
bool is_wsl2(const fs::path& root);
/// Returns the version of the loaded kernel module. It is empty if none is loaded.
Version module_version(const fs::path& root);
/// Returns the names and paths under which to try to load NVML, in order.
Strings nvml_libraries(const Environ& env);

/// Returns a text that changes when the driver or the GPUs do. It needs only a few file reads. Where files do
/// not show that, it returns nothing, and the caller must use detect().
std::optional<std::string> fingerprint(const Environ& env);

/// What /proc and /sys say of the driver and the GPUs.
struct KernelGpuInfo {
  Version driver;
  Strings models;
};

/// It needs only a few file reads. It is absent where only detect() can tell, or where the driver is broken.
std::optional<KernelGpuInfo> read_kernel_gpu_info(const Environ& env);

/// This machine. Asking the driver can take a second, so that is done only when needed, and only once.
class ThisMachine {
 public:
  ThisMachine(const Environ& env, Notify notify) : env_(env), notify_(std::move(notify)) {}

  [[nodiscard]] const Environ& env() const { return env_; }
  /// The first call starts a child process, so make it before any thread is running.
  const Machine& detected() { return machine_ ? *machine_ : machine_.emplace(detect(env_, notify_)); }

 private:
  const Environ& env_;
  Notify notify_;
  std::optional<Machine> machine_;
};

/// The module's version from the text of /proc/driver/nvidia/version, in its proprietary or open form.
Version parse_module_banner(std::string_view text);

}  // namespace envforge::host
