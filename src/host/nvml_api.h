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

struct Temperature {
  unsigned version = 12U | 1U << 24U;  ///< its size, and its first version
  int sensor = 0;
  int celsius = 0;
};

struct ConfidentialState {
  unsigned environment, feature, developer_mode;
};

constexpr int not_supported = 3;
constexpr int no_permission = 4;
constexpr int driver_not_loaded = 9;
constexpr int no_such_function = 13;
constexpr int gpu_is_lost = 15;
constexpr int reset_required = 16;
constexpr int blocked_by_system = 17;
constexpr int version_mismatch = 18;

constexpr int multiprocessor_clock = 1;
constexpr int gpu_sensor = 0;
constexpr int slowdown_threshold = 1;
constexpr int corrected_errors = 0;
constexpr int uncorrected_errors = 1;
constexpr int since_driver_start = 0;

// The reasons why the clocks are lowered.
constexpr unsigned long long power_cap = 0x4;
constexpr unsigned long long hardware_slowdown = 0x8;
constexpr unsigned long long software_thermal_slowdown = 0x20;
constexpr unsigned long long hardware_thermal_slowdown = 0x40;
constexpr unsigned long long power_brake = 0x80;

// X(name without "nvml", signature)
#define ENVFORGE_NVML_CALLS(X)                                              \
  X(Init_v2, int())                                                         \
  X(SystemGetDriverVersion, int(char*, unsigned))                           \
  X(DeviceGetCount_v2, int(unsigned*))                                      \
  X(DeviceGetHandleByIndex_v2, int(unsigned, Device*))                      \
  X(DeviceGetName, int(Device, char*, unsigned))                            \
  X(DeviceGetUUID, int(Device, char*, unsigned))                            \
  X(DeviceGetCudaComputeCapability, int(Device, int*, int*))                \
  X(DeviceGetMemoryInfo, int(Device, Memory*))                              \
  X(DeviceGetUtilizationRates, int(Device, Utilization*))                   \
  X(DeviceGetPciInfo_v3, int(Device, Pci*))                                 \
  X(DeviceGetMigMode, int(Device, unsigned*, unsigned*))                    \
  X(DeviceGetMaxMigDeviceCount, int(Device, unsigned*))                     \
  X(DeviceGetMigDeviceHandleByIndex, int(Device, unsigned, Device*))        \
  X(DeviceGetComputeRunningProcesses_v2, int(Device, unsigned*, Process*))  \
  X(DeviceGetGraphicsRunningProcesses_v2, int(Device, unsigned*, Process*)) \
  X(DeviceGetPowerUsage, int(Device, unsigned*))                            \
  X(DeviceGetEnforcedPowerLimit, int(Device, unsigned*))

// What the deep check asks while a GPU works.
#define ENVFORGE_NVML_HEALTH_CALLS(X)                                               \
  X(DeviceGetHandleByPciBusId_v2, int(const char*, Device*))                        \
  X(DeviceGetClockInfo, int(Device, int, unsigned*))                                \
  X(DeviceGetMaxClockInfo, int(Device, int, unsigned*))                             \
  X(DeviceGetTemperature, int(Device, int, unsigned*))                              \
  X(DeviceGetTemperatureThreshold, int(Device, int, unsigned*))                     \
  X(DeviceGetCurrentClocksThrottleReasons, int(Device, unsigned long long*))        \
  X(DeviceGetTotalEccErrors, int(Device, int, int, unsigned long long*))            \
  X(DeviceGetRemappedRows, int(Device, unsigned*, unsigned*, unsigned*, unsigned*)) \
  X(DeviceGetCurrPcieLinkGeneration, int(Device, unsigned*))                        \
  X(DeviceGetCurrPcieLinkWidth, int(Device, unsigned*))                             \
  X(DeviceGetMaxPcieLinkGeneration, int(Device, unsigned*))                         \
  X(DeviceGetMaxPcieLinkWidth, int(Device, unsigned*))                              \
  X(SystemGetConfComputeState, int(ConfidentialState*))

// These replace two of the calls above, which NVML 13 has deprecated. Older drivers lack them.
#define ENVFORGE_NVML_NEWER_CALLS(X)                  \
  X(DeviceGetTemperatureV, int(Device, Temperature*)) \
  X(DeviceGetCurrentClocksEventReasons, int(Device, unsigned long long*))

}  // namespace envforge::host::nvml
