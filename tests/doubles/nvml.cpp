#include "double.h"
#include "host/nvml_api.h"

using namespace envforge::host::nvml;

namespace {

constexpr int not_supported = 3;
constexpr int not_found = 6;

struct Entry {
  fake::Gpu gpu;
  bool instance;
};

const Entry& entry(Device device) {
  return *static_cast<Entry*>(device);
}

int put(const std::string& text, char* to, unsigned size) {
  return std::snprintf(to, size, "%s", text.c_str()) < static_cast<int>(size) ? 0 : 7;
}

}  // namespace

extern "C" {

int nvmlInit_v2() {
  return fake::fault(__func__);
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
  *device = new Entry{fake::gpus().at(index), false};
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(Device device, int* major, int* minor) {
  if (entry(device).instance) return not_supported;
  *major = entry(device).gpu.capability / 10;
  *minor = entry(device).gpu.capability % 10;
  return 0;
}

int nvmlDeviceGetMemoryInfo(Device /*device*/, Memory* memory) {
  *memory = {fake::total_memory, fake::free_memory(), fake::total_memory - fake::free_memory()};
  return 0;
}

int nvmlDeviceGetPciInfo_v3(Device device, Pci* pci) {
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

int nvmlDeviceGetUtilizationRates(Device /*device*/, Utilization* rates) {
  *rates = {static_cast<unsigned>(std::stoi(fake::setting("FAKE_BUSY", "0"))), 0};
  return fake::fault(__func__);
}

int nvmlDeviceGetComputeRunningProcesses_v2(Device /*device*/, unsigned* count, Process* processes) {
  const std::string job = fake::setting("FAKE_JOB");
  *count = job.empty() ? 0 : 1;
  if (*count == 1) *processes = {static_cast<unsigned>(std::stoi(job)), 100'000'000, 0, 0};
  return 0;
}

int nvmlDeviceGetGraphicsRunningProcesses_v2(Device /*device*/, unsigned* count, Process* processes) {
  *count = fake::setting("FAKE_HOLDER").empty() ? 0 : 1;
  if (*count == 1)
    *processes = {static_cast<unsigned>(std::stoi(fake::setting("FAKE_HOLDER"))),
                  fake::total_memory - fake::free_memory(), 0, 0};
  return 0;
}
}

#define X(name, ...) SAME_AS_DECLARED(nvml##name, __VA_ARGS__)
ENVFORGE_NVML_CALLS(X)
