#include "host/nvml.h"

#include <fmt/format.h>

#include <cstring>
#include <thread>

#include "host/nvml_api.h"
#include "os/process.h"
#include "os/shared_library.h"

namespace envforge::host {
namespace nvml {
namespace {

constexpr int no_such_function = 13;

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

std::string describe(const Api& api, Device device, Device gpu, bool mig_enabled) {
  int major = 0;
  int minor = 0;
  Memory memory{};
  Pci pci{};
  api.DeviceGetCudaComputeCapability(gpu, &major, &minor);
  api.DeviceGetMemoryInfo(device, &memory);
  api.DeviceGetPciInfo_v3(gpu, &pci);
  pci.bus_id.back() = 0;
  Utilization rates{};
  const bool rated = api.DeviceGetUtilizationRates(device, &rates) == 0;
  return fmt::format("device\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", text_of(api.DeviceGetName, device),
                     major * 10 + minor, text_of(api.DeviceGetUUID, device), pci.bus_id.data(), memory.total,
                     memory.free, mig_enabled ? 1 : 0, device == gpu ? "" : text_of(api.DeviceGetUUID, gpu),
                     rated ? std::to_string(rates.gpu) : "") +
         list_processes(api, device, api.DeviceGetComputeRunningProcesses_v2,
                        "nvmlDeviceGetComputeRunningProcesses") +
         list_processes(api, device, api.DeviceGetGraphicsRunningProcesses_v2,
                        "nvmlDeviceGetGraphicsRunningProcesses");
}

std::string describe_with_instances(const Api& api, Device gpu) {
  unsigned mode = 0;
  unsigned pending = 0;
  unsigned slots = 0;
  if (api.DeviceGetMigMode(gpu, &mode, &pending) == 0 && mode == 1)
    api.DeviceGetMaxMigDeviceCount(gpu, &slots);
  std::string lines = describe(api, gpu, gpu, mode == 1);
  for (unsigned slot = 0; slot < slots; ++slot) {
    Device instance = nullptr;
    if (api.DeviceGetMigDeviceHandleByIndex(gpu, slot, &instance) == 0)
      lines += describe(api, instance, gpu, false);
  }
  return lines;
}

/// Runs in the child, and answers in lines of tab-separated fields.
std::string query_driver(const Strings& libraries) {
  SharedLibrary library;
  for (const std::string& name : libraries) {
    if (!library) library = SharedLibrary(name);
  }
  if (!library) return {};
  const Api api{library};
  std::array<char, 81> driver{};
  unsigned count = 0;
  int code = api.Init_v2();
  if (code == 0) code = api.SystemGetDriverVersion(driver.data(), 80U);
  if (code == 0) code = api.DeviceGetCount_v2(&count);
  if (code != 0) return fmt::format("failed\t{}\n", code);
  std::string lines = fmt::format("driver\t{}\n", driver.data());
  for (unsigned i = 0; i < count; ++i) {
    // The count includes GPUs that a container or a scheduler keeps from us.
    Device gpu = nullptr;
    if (api.DeviceGetHandleByIndex_v2(i, &gpu) == 0) lines += describe_with_instances(api, gpu);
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
    } else if (fields[0] == "driver" && fields.size() == 2) {
      reading.state = State::read;
      reading.driver = Version::leading(fields[1]);
    } else if (fields[0] == "device" && fields.size() == 10) {
      reading.devices.push_back({{fields[1], static_cast<Capability>(number(2))},
                                 fields[3],
                                 fields[4],
                                 number(5),
                                 number(6),
                                 number(7) == 1,
                                 fields[8],
                                 {},
                                 parse_number(fields[9])});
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

NvmlReading read_nvml(const Strings& libraries) {
  if (libraries.empty()) return {};
  const ProcessResult finished =
      run_forked([&] { return nvml::query_driver(libraries); }, std::chrono::seconds(30));
  NvmlReading reading = parse_reading(finished.out);
  if (!finished.ok()) reading.state = NvmlReading::State::hung;
  return reading;
}

NvmlWatcher::NvmlWatcher(const Strings& libraries, std::chrono::milliseconds interval)
    : child_([&](File& output) {
        // NVML counts its starts, so only the first is slow.
        for (;; std::this_thread::sleep_for(interval / 2)) output.write(nvml::query_driver(libraries) + "\f");
      }),
      interval_(interval) {
  take(child_.drain(std::chrono::seconds(30)));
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
