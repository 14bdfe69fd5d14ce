#include "doctor/host_faults.h"

#include <fmt/format.h>

#include "doctor/libcuda.h"
#include "doctor/library_path.h"
#include "logs/verdict.h"
#include "os/shared_library.h"

namespace envforge::doctor {
namespace {

std::string first_line(const fs::path& file) {
  return split(try_read_file(file).value_or(""), '\n')[0];
}

bool has_name_starting(const fs::path& folder, std::string_view start) {
  return std::ranges::any_of(names_in(folder), [&](const std::string& name) {
    return name.starts_with(start) && name.size() > start.size() && is_digit(name[start.size()]);
  });
}

class HostExaminer {
 public:
  HostExaminer(const host::Machine& machine, const Environ& env)
      : machine_(machine), env_(env), root_(host::system_root(env)), module_(host::module_version(root_)) {}

  Findings run() {
    if (machine_.host.wsl2) {
      examine_wsl2();
    } else if (!on_windows && !examine_container()) {
      examine_bus();
      examine_nodes();
      examine_fabric();
    }
    // Detection's own warnings are the faults above, in less detail.
    const bool explained = !findings_.empty();
    for (Finding finding : machine_.findings) {
      if (explained && finding.severity != Severity::error) continue;
      finding.severity = Severity::error;
      findings_.insert(findings_.begin(), std::move(finding));
    }
    examine_visibility();
    examine_memory();
    return std::move(findings_);
  }

 private:
  void add(Cause cause, Severity severity, std::string message, std::string fix) {
    add_new(findings_, {{cause, severity, std::move(message), std::move(fix)}});
  }

  /// A fault of one card is only a warning while another works.
  [[nodiscard]] Severity unless_working() const {
    return machine_.devices.empty() ? Severity::error : Severity::warning;
  }

  [[nodiscard]] Strings pci_slots(std::string_view device_class) const {
    const fs::path bus = root_ / "sys/bus/pci/devices";
    Strings slots = names_in(bus);
    std::erase_if(slots, [&](const std::string& slot) {
      return first_line(bus / slot / "vendor") != "0x10de" ||
             !first_line(bus / slot / "class").starts_with(device_class);
    });
    return slots;
  }

  [[nodiscard]] bool in_container() const {
    return present(root_ / ".dockerenv") || present(root_ / "run/.containerenv") ||
           present(root_ / ".singularity.d") || env_.contains("APPTAINER_CONTAINER") ||
           env_.contains("SINGULARITY_CONTAINER") || env_.contains("KUBERNETES_SERVICE_HOST");
  }

  bool examine_container() {
    if (!in_container() || !machine_.devices.empty() || has_error(machine_.findings)) return false;
    if (module_.empty() && !pci_slots("0x03").empty()) return false;
    add(Cause::gpu_hidden, module_.empty() ? Severity::warning : Severity::error,
        module_.empty() ? "this is a container with no GPU, and the machine that runs it shows none either"
                        : fmt::format("the host runs driver {}, but this container was not given the GPU",
                                      module_.text()),
        "start it with `docker run --gpus all`, `podman run --device nvidia.com/gpu=all` or `apptainer run "
        "--nv`");
    return true;
  }

  void examine_bus() {
    for (const std::string& slot : pci_slots("0x03")) {
      const std::string driver = link_target(root_ / "sys/bus/pci/devices" / slot / "driver").filename();
      if (driver == "nvidia") continue;
      if (driver.empty()) {
        add(Cause::driver_broken, unless_working(), fmt::format("the NVIDIA GPU at {} has no driver", slot),
            "`sudo modprobe nvidia`. If that fails, install NVIDIA's driver, or after a kernel update run "
            "`sudo dkms "
            "autoinstall`; `mokutil --sb-state` shows whether Secure Boot refuses it");
      } else if (driver == "nouveau" || driver.starts_with("nova")) {
        add(Cause::driver_broken, unless_working(),
            fmt::format("the GPU at {} is bound to {}, which has no CUDA", slot, driver),
            fmt::format("install NVIDIA's driver, `echo blacklist {0} | sudo tee "
                        "/etc/modprobe.d/no-{0}.conf`, rebuild the "
                        "initramfs, and reboot",
                        driver));
      } else {
        add(Cause::gpu_hidden, unless_working(),
            fmt::format("the GPU at {} is bound to {}, which keeps it for a virtual machine", slot, driver),
            "use it from that machine, or `sudo driverctl unset-override " + slot + "`");
      }
    }
  }

  void examine_nodes() {
    if (module_.empty()) return;
    Strings nodes{"nvidiactl", "nvidia-uvm"};
    for (const std::string& name : names_in(root_ / "dev")) {
      if (name.starts_with("nvidia") && parse_number(name.substr(6))) nodes.push_back(name);
    }
    if (nodes.size() == 2) nodes.emplace_back("nvidia0");
    for (const std::string& name : nodes) {
      const fs::path node = root_ / "dev" / name;
      if (!present(node)) {
        // CUDA makes this one itself, through a setuid helper.
        if (name == "nvidia-uvm" && present(root_ / "usr/bin/nvidia-modprobe")) continue;
        add(Cause::driver_broken, Severity::error,
            fmt::format("the driver is loaded, but /dev/{} is missing", name),
            "`sudo nvidia-modprobe -u -c 0`; in a container, pass the device in");
        continue;
      }
      const Access access = access_to_read_and_write(node);
      if (access == Access::withheld) {
        // A job is denied the GPUs of other jobs. One that has no GPU at all is told so by its variables.
        if (machine_.devices.empty() && !env_.contains("SLURM_JOB_ID"))
          add(Cause::gpu_hidden, Severity::error,
              "a scheduler or a container does not let this process use the GPUs",
              "ask the scheduler for a GPU, or start the container with `--gpus all`");
        continue;
      }
      const bool shared =
          (permissions_of(node) & (fs::perms::group_write | fs::perms::others_write)) != fs::perms::none;
      if (access == Access::allowed && shared) continue;
      add(Cause::driver_broken, access == Access::allowed ? Severity::warning : Severity::error,
          fmt::format("/dev/{} cannot be opened by {}", name,
                      access == Access::allowed ? "ordinary users" : "this user"),
          "`ls -l /dev/nvidia*` shows its group; join it with `sudo usermod -aG video \"$USER\"`, and log in "
          "again");
    }
  }

  void examine_fabric() {
    const bool has_switches = !names_in(root_ / "proc/driver/nvidia-nvswitch/devices").empty() ||
                              has_name_starting(root_ / "dev", "nvidia-nvswitch") ||
                              !pci_slots("0x0680").empty();
    // Where the host's processes are hidden, only CUDA's own answer can tell.
    if (!has_switches || module_.empty() || in_container()) return;
    if (root_ == "/" && !present("/proc/1")) return;
    for (const std::string& pid : names_in(root_ / "proc")) {
      if (parse_number(pid) && first_line(root_ / "proc" / pid / "comm").starts_with("nv-fabricmanage"))
        return;
    }
    add(Cause::driver_broken, Severity::error,
        "this machine has NVSwitches, and the fabric manager is not running",
        fmt::format("install it in version {}, then `sudo systemctl enable --now nvidia-fabricmanager`",
                    module_.text()));
  }

  void examine_wsl2() {
    for (const std::string& folder :
         Strings{"usr/lib/" + machine_.host.platform.system_library_folder(), "usr/lib64", "usr/lib"}) {
      for (const std::string& name : names_in(root_ / folder)) {
        if (!name.starts_with("libcuda.so.") || Version::leading(name.substr(11))[0] < 100) continue;
        add(Cause::driver_broken, Severity::error,
            fmt::format(
                "a Linux driver is installed inside WSL2 (/{}/{}), where it hides the one from Windows",
                folder, name),
            "`sudo apt-get purge 'nvidia-driver*' 'libnvidia-compute*' 'cuda-drivers*'`, then `wsl "
            "--shutdown` in Windows");
      }
    }
    if (machine_.devices.empty() && !present(root_ / "usr/lib/wsl/lib/libcuda.so.1"))
      add(Cause::driver_broken, Severity::error,
          "Windows supplies no NVIDIA driver to WSL2: /usr/lib/wsl/lib has no libcuda.so.1",
          "install NVIDIA's driver in Windows, not in Linux, then `wsl --update` and `wsl --shutdown`");
  }

  void examine_visibility() {
    if (!env_.contains("CUDA_VISIBLE_DEVICES")) {
      if (env_.contains("SLURM_JOB_ID") && machine_.devices.empty() && !module_.empty())
        add(Cause::gpu_hidden, Severity::error, "this Slurm job was given no GPU",
            "ask for one: `srun --gres=gpu:1`");
      return;
    }
    // The list ends at its first invalid item.
    const std::string& value = env_.at("CUDA_VISIBLE_DEVICES");
    const std::string first(trim(split(value, ',')[0]));
    const bool names_one = parse_number(first) || first.starts_with("GPU-") || first.starts_with("MIG-");
    const auto has_uuid = [&](const host::Device& device) { return device.uuid.starts_with(first); };
    if (names_one && (machine_.devices.empty() || has_error(machine_.findings) ||
                      parse_number(first).value_or(~0ULL) < machine_.host.gpus.size() ||
                      std::ranges::any_of(machine_.devices, has_uuid)))
      return;
    add(Cause::gpu_hidden, Severity::error,
        fmt::format("CUDA_VISIBLE_DEVICES=\"{}\" hides every GPU; this machine has {}", value,
                    machine_.host.gpus.size()),
        env_.contains("SLURM_JOB_ID") ? "ask for one: `srun --gres=gpu:1`" : "`unset CUDA_VISIBLE_DEVICES`");
  }

  void examine_memory() {
    const auto is_full = [](const host::Device& device) {
      return device.memory > 0 && device.free_memory < 600'000'000;
    };
    const std::vector<host::Device> visible = host::visible_devices(machine_.devices, env_);
    for (const host::Device& device : visible) {
      // A desktop always holds a little.
      if (device.memory == 0 || device.free_memory > device.memory / 4 * 3) continue;
      Strings holders;
      for (const host::GpuProcess& process : device.processes) holders.push_back(describe_process(process));
      add(Cause::out_of_memory, std::ranges::all_of(visible, is_full) ? Severity::error : Severity::warning,
          fmt::format("{} has {} of {} free; the rest is held by {}", device.label(),
                      format_bytes(device.free_memory), format_bytes(device.memory),
                      holders.empty() ? "programs that the driver does not name here" : join(holders, ", ")),
          "close what you do not need (a notebook's kernel holds its memory until it is shut down), or "
          "choose another GPU with "
          "CUDA_VISIBLE_DEVICES");
    }
  }

  const host::Machine& machine_;
  const Environ& env_;
  fs::path root_;
  Version module_;
  Findings findings_;
};

/// NVML can work while CUDA does not. Its status goes through the rules for logs.
Findings start_cuda(const plan::Matrix& matrix, const host::Host& host) {
  const ProcessResult finished = run_forked(
      [] {
        const SharedLibrary driver(host::driver_library);
        auto* const init = driver.find<int(unsigned)>("cuInit");
        if (init == nullptr) return driver.error();
        const int status = init(0);
        return status == 0 ? std::string() : fmt::format("cuInit failed with error {}", status);
      },
      host::driver_patience);
  if (finished.ok() && finished.out.empty()) return {};
  if (finished.ok()) {
    if (auto cause = logs::explain_error(finished.out, matrix, {.host = host})) return {cause->finding};
  }
  return {{Cause::driver_broken, Severity::error,
           finished.ok() ? finished.out : "cuInit ended with " + finished.exit_description(),
           on_windows ? host::driver_advice_on_windows : "`sudo dmesg | grep -i xid`, then reboot"}};
}

}  // namespace

std::string describe_process(const host::GpuProcess& process) {
  return fmt::format("{} (pid {}{})", process.name.empty() ? "a process" : process.name, process.pid,
                     process.bytes == 0 ? "" : ", " + format_bytes(process.bytes));
}

Findings examine_host(const host::Machine& machine, const plan::Matrix& matrix, const Environ& env) {
  Findings findings = examine_libcuda(env, matrix, machine.host);
  add_new(findings, examine_library_path(env));
  add_new(findings, HostExaminer(machine, env).run());
  if (!machine.devices.empty() && !has_error(findings)) add_new(findings, start_cuda(matrix, machine.host));
  if (machine.devices.empty() && findings.empty())
    findings.push_back({Cause::harmless, Severity::info,
                        "this machine shows no NVIDIA GPU and no driver, so frameworks use the CPU",
                        "on a cluster, run this on a GPU node: `srun --gres=gpu:1 envforge doctor`"});
  return findings;
}

}  // namespace envforge::doctor
