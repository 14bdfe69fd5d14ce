#include "host/detect.h"

#include <fmt/format.h>

#include "host/nvml_api.h"
#include "os/conventions.h"
#include "os/process_tree.h"
#include "os/system.h"

namespace envforge::host {
namespace {

constexpr const char* nvml_name = on_windows ? "nvml.dll" : "libnvidia-ml.so.1";

std::string line_of(const fs::path& file) {
  return std::string(trim(try_read_file(file).value_or("")));
}

/// The model of each GPU by its bus id, as the kernel module names it.
StringMap models_by_bus(const fs::path& root) {
  StringMap models;
  const fs::path gpus = root / "proc/driver/nvidia/gpus";
  for (const std::string& bus : names_in(gpus)) {
    for (const std::string& line : words(line_of(gpus / bus / "information"), "\n")) {
      if (line.starts_with("Model:")) models[bus] = trim(line.substr(6));
    }
  }
  return models;
}

Strings module_models(const fs::path& root) {
  Strings models;
  for (const auto& entry : models_by_bus(root)) models.push_back(entry.second);
  return models;
}

void add_unreadable(const NvmlReading& reading, const fs::path& root, Machine& machine) {
  if (reading.unreadable.empty()) return;
  const StringMap models = models_by_bus(root);
  for (const UnreadableGpu& gpu : reading.unreadable) {
    Device device;
    device.index = gpu.index;
    // NVML numbers the GPUs in the order of the bus.
    device.bus_id = gpu.bus_id.empty() && models.size() == reading.count
                        ? std::next(models.begin(), gpu.index)->first
                        : gpu.bus_id;
    device.gpu.name = value_of(models, device.bus_id);
    if (!device.gpu.name.empty()) machine.unread_models.push_back(device.gpu.name);
    if (device.gpu.name.empty()) device.gpu.name = "an unknown model";
    if (gpu.code == nvml::gpu_is_lost || gpu.code == nvml::reset_required) {
      machine.findings.push_back(
          {Cause::hardware, Severity::error,
           fmt::format("{} {} (NVML error {})", device.label(),
                       gpu.code == nvml::gpu_is_lost ? "is lost: it has fallen off the bus" : "needs a reset",
                       gpu.code),
           on_windows ? driver_advice_on_windows
                      : "`sudo dmesg | grep -i xid`, then reboot; if it comes back, check the card's power, "
                        "cooling and "
                        "slot"});
    } else {
      machine.findings.push_back(
          {gpu.code == nvml::blocked_by_system ? Cause::gpu_hidden : Cause::driver_broken, Severity::error,
           fmt::format("the driver counts {}, but cannot read it (NVML error {})", device.label(), gpu.code),
           on_windows ? driver_advice_on_windows
                      : "run `nvidia-smi` for details, and look for Xid lines in `dmesg`"});
    }
  }
}

fs::path nvml_file_on_windows(const Environ& env) {
  // Drivers from before 2019 put it into NVSMI.
  Strings folders{system_root(env) / "Windows/System32",
                  system_root(env) / "Program Files/NVIDIA Corporation/NVSMI"};
  append(folders, folders_in(env, "PATH"));
  for (const fs::path folder : folders) {
    if (folder.is_absolute() && is_file(folder / nvml_name)) return folder / nvml_name;
  }
  return {};
}

fs::path nvml_file(const Environ& env) {
  if (on_windows) return nvml_file_on_windows(env);
  Strings folders = words(value_of(env, "LD_LIBRARY_PATH"), ":");
  for (const std::string& folder :
       Strings{"usr/lib/wsl/lib", "usr/lib/" + Platform::of_this_program().system_library_folder(),
               "usr/lib64", "usr/lib", "usr/local/nvidia/lib64"}) {
    folders.push_back(system_root(env) / folder);
  }
  for (const std::string& folder : folders) {
    if (is_file(fs::path(folder) / nvml_name)) return real_path(fs::path(folder) / nvml_name);
  }
  return {};
}

/// Packaged drivers end the library's file name with their version.
Version library_version(const fs::path& file) {
  const std::string name = file.filename();
  const auto at = name.find(".so.");
  const Version version = at == std::string::npos ? Version() : Version::leading(name.substr(at + 4));
  return version.size() > 1 ? version : Version();
}

Finding nvml_failure(const NvmlReading& reading, const Version& module, const Version& library) {
  using State = NvmlReading::State;
  const auto broken = [](const std::string& message, const std::string& fix) {
    return Finding{Cause::driver_broken, Severity::error, message,
                   on_windows ? driver_advice_on_windows : fix};
  };
  if (reading.state == State::unloadable) {
    return broken(
        fmt::format("the driver's {} is there, but does not load: {}", nvml_name, reading.load_error),
        "install the driver's libraries again, or take that copy off LD_LIBRARY_PATH; in a container, "
        "pass the GPU in (--gpus all, --nv)");
  }
  if (reading.code == nvml::version_mismatch && !on_windows) {
    const auto known = [](const Version& v) { return v.empty() ? std::string("another version") : v.text(); };
    return {Cause::driver_broken, Severity::error,
            fmt::format("the driver was updated without a reboot: its libraries are {}, but the loaded "
                        "kernel module is {}",
                        known(library), known(module)),
            "reboot; no environment needs rebuilding for this"};
  }
  if (reading.state == State::hung) {
    return broken(
        fmt::format("the NVIDIA driver hung: it did not list its GPUs within {} minutes",
                    driver_patience.count()),
        fmt::format("look for Xid lines in `dmesg`, and reboot. If `nvidia-smi` does answer in the end, {}",
                    persistence_advice));
  }
  if (reading.state == State::crashed)
    return broken("the NVIDIA driver crashed when asked for its GPUs",
                  "look for Xid lines in `dmesg`, and reboot");
  return broken(fmt::format("the NVIDIA driver does not answer (NVML error {})", reading.code),
                "run `nvidia-smi` for details; check the permissions of /dev/nvidia*");
}

/// WSL 1 has no Linux kernel, and reports a release such as 4.4.0-19041-Microsoft.
bool is_wsl1(const fs::path& root) {
  return line_of(root / "proc/sys/kernel/osrelease").ends_with("-Microsoft");
}

/// It is empty on any other machine. A Jetson's GPU is on no PCI bus, and its NVML may be missing.
std::string jetson_model(const fs::path& root) {
  const std::string board = try_read_file(root / "proc/device-tree/model").value_or("");
  if (contains(board, "Jetson")) return board.substr(0, board.find('\0')).substr(board.find("Jetson"));
  return present(root / "etc/nv_tegra_release") ? "Jetson" : "";
}

bool has_nvidia_card(const fs::path& root) {
  const fs::path bus = root / "sys/bus/pci/devices";
  return std::ranges::any_of(names_in(bus), [&](const std::string& slot) {
    return line_of(bus / slot / "vendor") == "0x10de" && line_of(bus / slot / "class").starts_with("0x03");
  });
}

}  // namespace

fs::path system_root(const Environ& env) {
  const std::string root = value_of(env, "ENVFORGE_SYSROOT");
  if (!root.empty()) return root;
  return on_windows ? fs::path(value_of(env, "SYSTEMROOT")).parent_path() : "/";
}

std::string usual_compile_cache(const Environ& env) {
  const std::string folder = value_of(env, on_windows ? "APPDATA" : "HOME");
  return folder.empty() ? "" : folder + (on_windows ? "\\NVIDIA\\ComputeCache" : "/.nv/ComputeCache");
}

bool is_wsl2(const fs::path& root) {
  return contains(lower(line_of(root / "proc/sys/kernel/osrelease")), "microsoft") && !is_wsl1(root);
}

Version module_version(const fs::path& root) {
  const Version version = Version::leading(line_of(root / "sys/module/nvidia/version"));
  return version.empty() ? parse_module_banner(line_of(root / "proc/driver/nvidia/version")) : version;
}

Strings nvml_libraries(const Environ& env) {
  // The loader's own search comes first, but it knows nothing of another root.
  Strings libraries;
  if (system_root(env) == "/" && !on_windows) libraries.emplace_back(nvml_name);
  if (const fs::path file = nvml_file(env); !file.empty()) libraries.push_back(file);
  return libraries;
}

Version parse_module_banner(std::string_view text) {
  for (const std::string& word : words(text.substr(0, text.find('\n')))) {
    if (const auto version = Version::parse(word); version && version->size() > 1) return *version;
  }
  return {};
}

Machine detect(const Environ& env, const Notify& notify) {
  using State = NvmlReading::State;
  const fs::path root = system_root(env);
  Machine machine;
  machine.host.name = host_name();
  machine.host.wsl2 = is_wsl2(root);
  machine.host.platform = Platform::of_this_program();
  machine.host.platform.glibc = glibc_version();

  if (const std::string model = jetson_model(root); !model.empty()) {
    machine.unread_models = {model};
    machine.findings = {{Cause::gpu_unsupported, Severity::warning,
                         fmt::format("this is a {}; {}", model, jetson_is_unsupported), jetson_advice}};
    return machine;
  }
  NvmlReading reading = read_nvml(nvml_libraries(env), notify);
  const Version module = module_version(root);
  machine.host.driver = reading.state == State::read ? reading.driver : module;
  machine.devices = std::move(reading.devices);
  for (Device& device : machine.devices) {
    if (device.parent.empty() && device.gpu.capability != 0) machine.host.gpus.push_back(device.gpu);
    if (device.parent.empty() && device.gpu.capability == 0) machine.unread_models.push_back(device.gpu.name);
    for (GpuProcess& process : device.processes) process.name = process_name(root / "proc", process.pid);
  }
  add_unreadable(reading, root, machine);
  if (reading.state == State::read && reading.was_slow && !on_windows) {
    machine.findings.push_back({Cause::harmless, Severity::info,
                                "the NVIDIA driver was slow to start, and each job will wait as long",
                                persistence_advice});
  }
  if (reading.state == State::read) return machine;

  machine.unread_models = module_models(root);
  // Login nodes often have the libraries and no module; containers the module and no libraries.
  const bool absent = reading.state == State::no_library || reading.code == nvml::driver_not_loaded;
  if (!absent) {
    machine.findings.push_back(nvml_failure(reading, module, library_version(nvml_file(env))));
  } else if (!module.empty()) {
    machine.findings.push_back(
        {Cause::driver_broken, Severity::warning,
         fmt::format("kernel module {} is loaded, but the driver's {} does not reach it", module.text(),
                     nvml_name),
         "install the driver's libraries; in a container, pass the GPU in (--gpus all, --nv)"});
  } else if (on_windows && reading.state != State::no_library) {
    machine.findings.push_back({Cause::driver_broken, Severity::warning,
                                "NVIDIA's driver is installed, but it is not running",
                                driver_advice_on_windows});
  } else if (is_wsl1(root)) {
    machine.findings.push_back({Cause::driver_broken, Severity::warning,
                                "this is WSL 1, which cannot reach a GPU",
                                "convert it to WSL 2: in Windows, `wsl --list` shows its name, and `wsl "
                                "--set-version NAME 2` converts it"});
  } else if (has_nvidia_card(root)) {
    machine.findings.push_back({Cause::driver_broken, Severity::warning,
                                "an NVIDIA GPU is on the PCI bus, but NVIDIA's driver is not loaded",
                                "install the driver and reboot"});
  }
  return machine;
}

std::optional<KernelGpuInfo> read_kernel_gpu_info(const Environ& env) {
  const fs::path root = system_root(env);
  const Version module = module_version(root);
  const fs::path library = nvml_file(env);
  if (module.empty()) return library.empty() ? std::optional(KernelGpuInfo()) : std::nullopt;
  const Version of_library = library_version(library);
  const Strings models = module_models(root);
  if (models.empty() || (!of_library.empty() && of_library != module)) return std::nullopt;
  return KernelGpuInfo{module, models};
}

std::optional<std::string> fingerprint(const Environ& env) {
  const fs::path root = system_root(env);
  const Version module = module_version(root);
  const fs::path library = nvml_file(env);
  if (module.empty() && !library.empty() && !is_wsl2(root)) return std::nullopt;
  const FileStatus status = library.empty() ? FileStatus() : status_of(library);
  return fmt::format("{};{};{};{};{}", module.text(), join(module_models(root), ","),
                     library.filename().string(), status.size, status.modified);
}

}  // namespace envforge::host
