#include "host/nvml.h"

#include <fmt/format.h>

#include <cstring>
#include <thread>

#include "host/nvml_api.h"
#include "os/shared_library.h"

namespace envforge::host {
namespace nvml {
namespace {

/// Old drivers lack some calls; those answer as NVML itself would.
template <class Signature>
struct Call {
  Signature* function;
  template <class... Arguments>
  int operator()(Arguments... arguments) const {
    return function == nullptr ? no_such_function : function(arguments...);
  }
};

struct Api {
  SharedLibrary library;
#define X(name, ...) Call<__VA_ARGS__> name{library.find<__VA_ARGS__>("nvml" #name)};
  ENVFORGE_NVML_CALLS(X)
#undef X
};

template <class Getter>
std::string text_of(const Getter& get, Device device) {
  std::array<char, 97> buffer{};
  get(device, buffer.data(), 96U);
  return join(words(buffer.data()), " ");
}

std::string list_processes(const Api& api, Device device, Call<int(Device, unsigned*, Process*)> call,
                           const char* older) {
  std::size_t stride = sizeof(Process);
  if (call.function == nullptr) {
    call.function = api.library.find<int(Device, unsigned*, Process*)>(older);
    stride = offsetof(Process, gpu_instance);
  }
  unsigned count = 1024;
  // Twice the room: some drivers write longer records than their header says.
  std::vector<Process> records(std::size_t{2} * count);
  if (call(device, &count, records.data()) != 0) return {};
  std::string lines;
  for (unsigned i = 0; i < std::min(count, 1024U); ++i) {
    Process process{};
    std::memcpy(&process, reinterpret_cast<const char*>(records.data()) + i * stride, stride);
    lines += fmt::format("process\t{}\t{}\n", process.pid, process.bytes == ~0ULL ? 0 : process.bytes);
  }
  return lines;
}

/// A sound GPU may decline to answer, as one with MIG or with shared memory does.
bool is_fault(int status) {
  return status != 0 && status != not_supported && status != no_permission && status != no_such_function;
}

std::string describe(const Api& api, unsigned index, Device device, Device gpu, bool mig_enabled) {
  int major = 0;
  int minor = 0;
  Memory memory{};
  Pci pci{};
  const std::array statuses{api.DeviceGetCudaComputeCapability(gpu, &major, &minor),
                            api.DeviceGetPciInfo_v3(gpu, &pci), api.DeviceGetMemoryInfo(device, &memory)};
  pci.bus_id.back() = 0;
  Utilization rates{};
  // Sound drivers for WSL2 and for laptops answer these with all kinds of errors.
  const int rated = api.DeviceGetUtilizationRates(device, &rates);
  unsigned power = 0;
  unsigned limit = 0;
  const bool knows_power = api.DeviceGetPowerUsage(gpu, &power) == 0 &&
                           api.DeviceGetEnforcedPowerLimit(gpu, &limit) == 0 && limit > 0;

  const auto* fault = std::ranges::find_if(statuses, is_fault);
  if (fault != statuses.end() || rated == gpu_is_lost || rated == reset_required)
    return fmt::format("unreadable\t{}\t{}\t{}\n", index, fault != statuses.end() ? *fault : rated,
                       pci.bus_id.data());
  return fmt::format("device\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n",
                     text_of(api.DeviceGetName, device), major * 10 + minor,
                     text_of(api.DeviceGetUUID, device), pci.bus_id.data(), memory.total, memory.free,
                     mig_enabled ? 1 : 0, device == gpu ? "" : text_of(api.DeviceGetUUID, gpu),
                     rated == 0 ? std::to_string(rates.gpu) : "", rates.memory,
                     knows_power ? std::to_string(power * 100ULL / limit) : "", index) +
         list_processes(api, device, api.DeviceGetComputeRunningProcesses_v2,
                        "nvmlDeviceGetComputeRunningProcesses") +
         list_processes(api, device, api.DeviceGetGraphicsRunningProcesses_v2,
                        "nvmlDeviceGetGraphicsRunningProcesses");
}

std::string describe_with_instances(const Api& api, unsigned index, Device gpu) {
  unsigned mode = 0;
  unsigned pending = 0;
  unsigned slots = 0;
  if (api.DeviceGetMigMode(gpu, &mode, &pending) == 0 && mode == 1)
    api.DeviceGetMaxMigDeviceCount(gpu, &slots);
  std::string lines = describe(api, index, gpu, gpu, mode == 1);
  for (unsigned slot = 0; slot < slots; ++slot) {
    Device instance = nullptr;
    if (api.DeviceGetMigDeviceHandleByIndex(gpu, slot, &instance) == 0)
      lines += describe(api, index, instance, gpu, false);
  }
  return lines;
}

/// Runs in the child, and answers in lines of tab-separated fields.
std::string query_driver(const Strings& libraries) {
  SharedLibrary library;
  std::string refusal;
  for (const std::string& name : libraries) {
    library = SharedLibrary(name);
    if (library) break;
    const bool is_absent = library.error().starts_with(name + ":") && !fs::path(name).has_parent_path();
    if (!is_absent) refusal = fmt::format("unloadable\t{}\n", join(words(library.error()), " "));
  }
  if (!library) return refusal;
  const Api api{library};
  std::array<char, 81> driver{};
  unsigned count = 0;
  int code = api.Init_v2();
  if (code == 0) code = api.SystemGetDriverVersion(driver.data(), 80U);
  if (code == 0) code = api.DeviceGetCount_v2(&count);
  if (code != 0) return fmt::format("failed\t{}\n", code);
  std::string lines = fmt::format("driver\t{}\t{}\n", driver.data(), count);
  for (unsigned i = 0; i < count; ++i) {
    Device gpu = nullptr;
    const int status = api.DeviceGetHandleByIndex_v2(i, &gpu);
    // The count includes GPUs that a container or a scheduler keeps from us.
    if (status == no_permission) continue;
    lines +=
        status == 0 ? describe_with_instances(api, i, gpu) : fmt::format("unreadable\t{}\t{}\t\n", i, status);
  }
  return lines;
}

}  // namespace
}  // namespace nvml

namespace {

NvmlReading parse_reading(const std::string& answer) {
  using State = NvmlReading::State;
  NvmlReading reading;
  for (const std::string& line : words(answer, "\n")) {
    const Strings fields = split(line, '\t');
    const auto number = [&](std::size_t i) { return parse_number(fields.at(i)).value_or(0); };
    if (fields[0] == "failed" && fields.size() == 2) {
      reading.state = State::failed;
      reading.code = static_cast<int>(number(1));
    } else if (fields[0] == "unloadable" && fields.size() == 2) {
      reading.state = State::unloadable;
      reading.load_error = fields[1];
    } else if (fields[0] == "driver" && fields.size() == 3) {
      reading.count = number(2);
      reading.state = State::read;
      reading.driver = Version::leading(fields[1]);
    } else if (fields[0] == "unreadable" && fields.size() == 4) {
      if (std::ranges::find(reading.unreadable, number(1), &UnreadableGpu::index) == reading.unreadable.end())
        reading.unreadable.push_back(
            {static_cast<unsigned>(number(1)), static_cast<int>(number(2)), plain_bus_id(fields[3])});
    } else if (fields[0] == "device" && fields.size() == 13) {
      reading.devices.push_back({{fields[1], static_cast<Capability>(number(2))},
                                 fields[3],
                                 plain_bus_id(fields[4]),
                                 number(5),
                                 number(6),
                                 number(7) == 1,
                                 fields[8],
                                 {},
                                 parse_number(fields[9]),
                                 static_cast<unsigned>(number(10)),
                                 parse_number(fields[11]),
                                 static_cast<unsigned>(number(12))});
    } else if (fields[0] == "process" && fields.size() == 3 && !reading.devices.empty()) {
      auto& processes = reading.devices.back().processes;
      const auto pid = static_cast<unsigned>(number(1));
      if (std::ranges::find(processes, pid, &GpuProcess::pid) == processes.end())
        processes.push_back({pid, number(2), ""});
    }
  }
  return reading;
}

}  // namespace

std::string plain_bus_id(const std::string& id) {
  return lower(id.size() == 16 && id.starts_with("0000") ? id.substr(4) : id);
}

std::string Device::label() const {
  return fmt::format("GPU {} ({}{}{})", index, gpu.name.empty() ? gpu.label() : gpu.name,
                     bus_id.empty() ? "" : " at " + bus_id, parent.empty() ? "" : ", instance " + uuid);
}

std::vector<Device> visible_devices(const std::vector<Device>& devices, const Environ& env) {
  const bool is_limited = env.contains("CUDA_VISIBLE_DEVICES");
  Strings gpus;
  std::vector<Device> usable;
  for (const Device& device : devices) {
    if (device.parent.empty()) gpus.push_back(device.uuid);
    if (!device.mig_enabled) usable.push_back(device);
  }
  if (!is_limited) return usable;

  std::vector<Device> chosen;
  for (const std::string& text : split(env.at("CUDA_VISIBLE_DEVICES"), ',')) {
    std::string item(trim(text));
    if (const auto index = parse_number(item); index && *index < gpus.size()) item = gpus[*index];
    const std::size_t before = chosen.size();
    for (const Device& device : usable) {
      if (!item.empty() && (device.uuid.starts_with(item) || device.parent.starts_with(item)))
        chosen.push_back(device);
    }
    // The list ends at its first invalid item.
    if (chosen.size() == before && !has(gpus, item)) break;
  }
  return chosen;
}

std::optional<std::string> as_bus_numbers(const std::vector<Device>& devices, const std::string& uuids) {
  if (std::ranges::any_of(devices, &Device::mig_enabled)) return std::nullopt;
  Strings numbers;
  for (const std::string& uuid : words(uuids, ",")) {
    // CUDA does not count the GPUs that are kept from this process, so this is not always NVML's index.
    const auto device = std::ranges::find(devices, uuid, &Device::uuid);
    if (device == devices.end()) return std::nullopt;
    numbers.push_back(std::to_string(device - devices.begin()));
  }
  return join(numbers, ",");
}

NvmlReading read_nvml(const Strings& libraries, const Notify& notify) {
  if (libraries.empty()) return {};
  const auto slow_from = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  bool is_slow = false;
  const auto tell_if_slow = [&] {
    if (is_slow || std::chrono::steady_clock::now() < slow_from) return;
    is_slow = true;
    notify(fmt::format("The NVIDIA driver is slow to start. Waiting for up to {} minutes.",
                       driver_patience.count()));
  };
  const ProcessResult finished =
      run_forked([libraries] { return nvml::query_driver(libraries); }, driver_patience, tell_if_slow);
  NvmlReading reading = parse_reading(finished.out);
  reading.was_slow = is_slow;
  if (!finished.ok())
    reading.state = finished.timed_out ? NvmlReading::State::hung : NvmlReading::State::crashed;
  return reading;
}

NvmlWatcher::NvmlWatcher(const Strings& libraries, std::chrono::milliseconds interval)
    : child_([libraries, interval](File& output) {
        // NVML counts its starts, so only the first is slow.
        for (;; std::this_thread::sleep_for(interval / 2)) output.write(nvml::query_driver(libraries) + "\f");
      }),
      interval_(interval) {
  take(child_.drain(driver_patience));
  first_ = latest_;
}

bool NvmlWatcher::take(const std::string& more) {
  const Strings answers = split(unread_ + more, '\f');
  unread_ = answers.back();
  if (answers.size() == 1) return false;
  latest_ = parse_reading(answers[answers.size() - 2]);
  heard_ = std::chrono::steady_clock::now();
  return true;
}

const NvmlReading& NvmlWatcher::latest() {
  // A driver that has stopped answering must not seem busy for ever.
  if (!take(child_.drain({})) &&
      std::chrono::steady_clock::now() - heard_ > interval_ + std::chrono::seconds(10)) {
    for (Device& device : latest_.devices) device.utilisation.reset();
  }
  return latest_;
}

}  // namespace envforge::host
