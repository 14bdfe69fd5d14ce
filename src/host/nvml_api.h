// Our own declarations of the NVML calls that we make. tests/doubles checks them against NVIDIA's header.
#pragma once

#include <array>

namespace envforge::host::nvml {

using Device = void*;

struct Memory {
  unsigned long long total, free, used;
};

struct Pci {
  std::array<char, 16> legacy_bus_id;
  unsigned domain, bus, device, device_id, subsystem_id;
  std::array<char, 32> bus_id;
};

/// What the `_v2` call writes. The older call writes only the first two fields.
struct Process {
  unsigned pid;
  unsigned long long bytes;
  unsigned gpu_instance, compute_instance;
};

struct Utilization {
  unsigned gpu, memory;
};

constexpr int driver_not_loaded = 9;
constexpr int version_mismatch = 18;

// X(name without "nvml", signature)
#define ENVFORGE_NVML_CALLS(X)                                             \
  X(Init_v2, int())                                                        \
  X(SystemGetDriverVersion, int(char*, unsigned))                          \
  X(DeviceGetCount_v2, int(unsigned*))                                     \
  X(DeviceGetHandleByIndex_v2, int(unsigned, Device*))                     \
  X(DeviceGetName, int(Device, char*, unsigned))                           \
  X(DeviceGetUUID, int(Device, char*, unsigned))                           \
  X(DeviceGetCudaComputeCapability, int(Device, int*, int*))               \
  X(DeviceGetMemoryInfo, int(Device, Memory*))                             \
  X(DeviceGetUtilizationRates, int(Device, Utilization*))                  \
  X(DeviceGetPciInfo_v3, int(Device, Pci*))                                \
  X(DeviceGetMigMode, int(Device, unsigned*, unsigned*))                   \
  X(DeviceGetMaxMigDeviceCount, int(Device, unsigned*))                    \
  X(DeviceGetMigDeviceHandleByIndex, int(Device, unsigned, Device*))       \
  X(DeviceGetComputeRunningProcesses_v2, int(Device, unsigned*, Process*)) \
  X(DeviceGetGraphicsRunningProcesses_v2, int(Device, unsigned*, Process*))

}  // namespace envforge::host::nvml
