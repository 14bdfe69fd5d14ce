#include "smoke/sensors.h"

#include <sstream>

#include "smoke/measuring.h"

namespace envforge::smoke {

namespace {

namespace nvml = host::nvml;

SharedLibrary first_that_loads(const std::string& libraries) {
  std::istringstream list(libraries);
  for (std::string file; std::getline(list, file);) {
    if (SharedLibrary library(file); library) return library;
  }
  return {};
}

template <class Value>
void report(const char* name, const std::optional<Value>& value, double scale = 1) {
  if (value) figure(name, static_cast<double>(*value) * scale);
}

}  // namespace

Sensors::Sensors(const std::string& libraries, const Gpu& gpu) : library_(first_that_loads(libraries)) {
  host_step("starting NVML");
  std::array<char, 64> bus{};
  gpu.cudart.cudaDeviceGetPCIBusId(bus.data(), bus.size() - 1, gpu.index);
  if (Init_v2 == nullptr || DeviceGetHandleByPciBusId_v2 == nullptr || Init_v2() != 0 ||
      DeviceGetHandleByPciBusId_v2(bus.data(), &device_) != 0)
    device_ = nullptr;
  corrected_before_ = memory_errors(nvml::corrected_errors);
  uncorrected_before_ = memory_errors(nvml::uncorrected_errors);
}

std::optional<unsigned long long> Sensors::memory_errors(int kind) const {
  return read<unsigned long long>(DeviceGetTotalEccErrors, kind, nvml::since_driver_start);
}

void Sensors::report_link() const {
  report("link_generation", read(DeviceGetCurrPcieLinkGeneration));
  report("link_width", read(DeviceGetCurrPcieLinkWidth));
  report("max_link_generation", read(DeviceGetMaxPcieLinkGeneration));
  report("max_link_width", read(DeviceGetMaxPcieLinkWidth));
  if (ConfidentialState state{}; device_ != nullptr && SystemGetConfComputeState != nullptr &&
                                 SystemGetConfComputeState(&state) == 0 && state.feature != 0)
    figure("encrypted", 1);
}

void Sensors::sample() {
  const auto keep_peak = [&](const char* name, double value) {
    figures_[name] = std::max(figures_[name], value);
  };
  if (const auto clock = read(DeviceGetClockInfo, nvml::multiprocessor_clock))
    figures_["last_clock_mhz"] = *clock;
  if (const auto power = read(DeviceGetPowerUsage)) keep_peak("peak_watts", *power / 1000.0);
  if (const auto newer = read<Temperature>(DeviceGetTemperatureV)) {
    keep_peak("peak_celsius", newer->celsius);
  } else if (const auto older = read(DeviceGetTemperature, nvml::gpu_sensor)) {
    keep_peak("peak_celsius", *older);
  }
  auto reasons = read<unsigned long long>(DeviceGetCurrentClocksEventReasons);
  if (!reasons) reasons = read<unsigned long long>(DeviceGetCurrentClocksThrottleReasons);
  if (!reasons) return;
  ++figures_["samples"];
  for (const auto& [name, reason] : {std::pair{"power_cap_samples", nvml::power_cap},
                                     {"slowdown_samples", nvml::hardware_slowdown},
                                     {"warm_samples", nvml::software_thermal_slowdown},
                                     {"overheated_samples", nvml::hardware_thermal_slowdown},
                                     {"power_brake_samples", nvml::power_brake}})
    figures_[name] += (*reasons & reason) != 0 ? 1 : 0;
}

void Sensors::report_health() const {
  for (const auto& [name, value] : figures_) figure(name.c_str(), value);
  report("max_clock_mhz", read(DeviceGetMaxClockInfo, nvml::multiprocessor_clock));
  report("power_limit_watts", read(DeviceGetEnforcedPowerLimit), 0.001);
  report("slowdown_celsius", read(DeviceGetTemperatureThreshold, nvml::slowdown_threshold));
  report("earlier_uncorrected_errors", uncorrected_before_);
  for (const auto& [name, kind, before] :
       {std::tuple{"corrected_errors", nvml::corrected_errors, corrected_before_},
        {"uncorrected_errors", nvml::uncorrected_errors, uncorrected_before_}}) {
    if (const auto now = memory_errors(kind); now && before && *now >= *before)
      figure(name, static_cast<double>(*now - *before));
  }
  unsigned corrected = 0;
  unsigned uncorrected = 0;
  unsigned pending = 0;
  if (const auto failed = read(DeviceGetRemappedRows, &corrected, &uncorrected, &pending)) {
    figure("row_remapping_pending", pending);
    figure("row_remapping_failed", *failed);
  }
}

}  // namespace envforge::smoke
