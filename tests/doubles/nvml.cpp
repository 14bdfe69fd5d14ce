#include "double.h"
#include "host/nvml_api.h"

using namespace envforge::host::nvml;

namespace {

constexpr int not_found = 6;

struct Entry {
  fake::Gpu gpu;
  bool instance;
};

const Entry& entry(Device device) {
  return *static_cast<Entry*>(device);
}

int slot_of(Device device) {
  return entry(device).gpu.slot;
}

/// One of the numbers in a setting such as FAKE_LINK.
unsigned field(Device device, const char* name, const char* fallback, std::size_t place) {
  return std::stoul(fake::split(fake::setting_of(slot_of(device), name, fallback), ',').at(place));
}

/// FAKE_FAULT=getters:STATUS makes every question about a GPU fail.
int status_for(const char* call, Device device) {
  const int status = fake::fault("getters", slot_of(device));
  return status != 0 ? status : fake::fault(call, slot_of(device));
}

template <class Value>
int answer(const char* call, Device device, Value* to, const std::type_identity_t<Value>& value) {
  const int status = status_for(call, device);
  if (status == 0) *to = value;
  return status;
}

int list(const char* call, Device device, const char* name, unsigned long long bytes, unsigned* count,
         Process* processes) {
  const std::string pid = fake::setting_of(slot_of(device), name);
  if (fake::setting_of(slot_of(device), "FAKE_PROCESS_BYTES") == "none") bytes = ~0ULL;
  if (!pid.empty()) *processes = {static_cast<unsigned>(std::stoi(pid)), bytes, 0, 0};
  return answer(call, device, count, pid.empty() ? 0 : 1);
}

// Its speed is so low that any CPU copies faster than a quarter of it.
constexpr const char* usual_link = "1,1,1,1";

int put(const std::string& text, char* to, unsigned size) {
  return std::snprintf(to, size, "%s", text.c_str()) < static_cast<int>(size) ? 0 : 7;
}

}  // namespace

extern "C" {

int nvmlInit_v2() {
  return fake::fault(__func__, -1);
}

int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  return put(fake::setting("FAKE_DRIVER", "580.95.05"), text, size);
}
int nvmlDeviceGetName(Device device, char* text, unsigned size) {
  return put(entry(device).gpu.name, text, size);
}
int nvmlDeviceGetUUID(Device device, char* text, unsigned size) {
  return put(entry(device).gpu.uuid, text, size);
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = fake::gpus().size();
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Device* device) {
  if (fake::gpus().at(index).is_withheld) return no_permission;
  *device = new Entry{fake::gpus().at(index), false};
  return fake::fault(__func__, static_cast<int>(index));
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* bus, Device* device) {
  return nvmlDeviceGetHandleByIndex_v2(std::stoi(fake::split(bus, ':').at(1), nullptr, 16) - 10, device);
}

int nvmlDeviceGetCudaComputeCapability(Device device, int* major, int* minor) {
  if (entry(device).instance) return not_supported;
  if (const int status = status_for(__func__, device)) return status;
  *major = entry(device).gpu.capability / 10;
  *minor = entry(device).gpu.capability % 10;
  return 0;
}

int nvmlDeviceGetMemoryInfo(Device device, Memory* memory) {
  if (slot_of(device) == 0 && fake::mig_instances() > 0 && !entry(device).instance) return no_permission;
  const std::size_t total = fake::total_memory(slot_of(device));
  const std::size_t free = fake::free_memory(slot_of(device));
  return answer(__func__, device, memory, {total, free, total - free});
}

int nvmlDeviceGetPciInfo_v3(Device device, Pci* pci) {
  if (const int status = status_for(__func__, device)) return status;
  std::snprintf(pci->bus_id.data(), pci->bus_id.size(), "00000000:%02X:00.0", 10 + entry(device).gpu.slot);
  return 0;
}

int nvmlDeviceGetMigMode(Device device, unsigned* current, unsigned* pending) {
  if (entry(device).gpu.slot != 0 || fake::mig_instances() == 0) return not_supported;
  *current = *pending = 1;
  return 0;
}

int nvmlDeviceGetMaxMigDeviceCount(Device /*device*/, unsigned* count) {
  *count = 7;
  return 0;
}

// Instances sit in every other slot, as they can on a real card.
int nvmlDeviceGetMigDeviceHandleByIndex(Device device, unsigned slot, Device* instance) {
  if (slot % 2 == 1 || static_cast<int>(slot / 2) >= fake::mig_instances()) return not_found;
  fake::Gpu gpu = entry(device).gpu;
  gpu.uuid = "MIG-" + std::to_string(slot);
  *instance = new Entry{gpu, true};
  return 0;
}

int nvmlDeviceGetUtilizationRates(Device device, Utilization* rates) {
  if (slot_of(device) == 0 && fake::mig_instances() > 0) return not_supported;
  return answer(__func__, device, rates,
                {field(device, "FAKE_BUSY", "0", 0), field(device, "FAKE_MEMORY_BUSY", "0", 0)});
}

int nvmlDeviceGetComputeRunningProcesses_v2(Device device, unsigned* count, Process* processes) {
  return list(__func__, device, "FAKE_JOB", fake::number_of(slot_of(device), "FAKE_JOB_BYTES", "100000000"),
              count, processes);
}

int nvmlDeviceGetGraphicsRunningProcesses_v2(Device device, unsigned* count, Process* processes) {
  return list(__func__, device, "FAKE_HOLDER",
              fake::total_memory(slot_of(device)) - fake::free_memory(slot_of(device)), count, processes);
}

int nvmlDeviceGetPowerUsage(Device device, unsigned* milliwatts) {
  return answer(__func__, device, milliwatts, 1000 * field(device, "FAKE_WATTS", "60", 0));
}

int nvmlDeviceGetEnforcedPowerLimit(Device device, unsigned* milliwatts) {
  return answer(__func__, device, milliwatts, 300'000);
}

int nvmlDeviceGetClockInfo(Device device, int /*clock*/, unsigned* mhz) {
  return answer(__func__, device, mhz,
                fake::number_of(slot_of(device), "FAKE_THROTTLE") > power_cap ? 600 : 1350);
}

int nvmlDeviceGetMaxClockInfo(Device device, int /*clock*/, unsigned* mhz) {
  return answer(__func__, device, mhz, 1410);
}

int nvmlDeviceGetTemperature(Device device, int /*sensor*/, unsigned* celsius) {
  return answer(__func__, device, celsius, 64);
}

int nvmlDeviceGetTemperatureV(Device device, Temperature* temperature) {
  constexpr int version_mismatch_of_argument = 25;
  if (temperature->version != (sizeof(Temperature) | 1U << 24U)) return version_mismatch_of_argument;
  return answer(__func__, device, &temperature->celsius, 64);
}

int nvmlDeviceGetCurrentClocksEventReasons(Device device, unsigned long long* reasons) {
  return answer(__func__, device, reasons, fake::number_of(slot_of(device), "FAKE_THROTTLE"));
}

int nvmlDeviceGetTemperatureThreshold(Device device, int /*kind*/, unsigned* celsius) {
  return answer(__func__, device, celsius, 89);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(Device device, unsigned long long* reasons) {
  return answer(__func__, device, reasons, fake::number_of(slot_of(device), "FAKE_THROTTLE"));
}

int nvmlDeviceGetTotalEccErrors(Device device, int kind, int /*counter*/, unsigned long long* count) {
  static std::array<unsigned long long, 2> readings{};
  return answer(__func__, device, count, readings.at(kind)++ * field(device, "FAKE_ECC", "0,0", kind));
}

int nvmlDeviceGetRemappedRows(Device device, unsigned* corrected, unsigned* uncorrected, unsigned* pending,
                              unsigned* failed) {
  *corrected = *uncorrected = 0;
  *pending = fake::fault_for("remapping", slot_of(device)) == "pending" ? 1 : 0;
  return answer(__func__, device, failed, fake::fault_for("remapping", slot_of(device)) == "failed" ? 1 : 0);
}

int nvmlDeviceGetCurrPcieLinkGeneration(Device device, unsigned* value) {
  return answer(__func__, device, value, field(device, "FAKE_LINK", usual_link, 0));
}

int nvmlDeviceGetCurrPcieLinkWidth(Device device, unsigned* value) {
  return answer(__func__, device, value, field(device, "FAKE_LINK", usual_link, 1));
}

int nvmlDeviceGetMaxPcieLinkGeneration(Device device, unsigned* value) {
  return answer(__func__, device, value, field(device, "FAKE_LINK", usual_link, 2));
}

int nvmlDeviceGetMaxPcieLinkWidth(Device device, unsigned* value) {
  return answer(__func__, device, value, field(device, "FAKE_LINK", usual_link, 3));
}

int nvmlSystemGetConfComputeState(ConfidentialState* state) {
  *state = {0, fake::fault_for("encryption", -1) == "on" ? 1U : 0U, 0};
  return 0;
}
}

#define X(name, ...) SAME_AS_DECLARED(nvml##name, __VA_ARGS__)
ENVFORGE_NVML_CALLS(X)
ENVFORGE_NVML_HEALTH_CALLS(X)
ENVFORGE_NVML_NEWER_CALLS(X)
