#pragma once

#include <map>
#include <optional>

#include "host/nvml_api.h"
#include "smoke/gpu.h"

namespace envforge::smoke {

/// What NVML says of a GPU while it works. A figure is left out where the driver or the GPU does not have it.
class Sensors {
 public:
  /// `libraries` are the files to try, with colons between them.
  Sensors(const std::string& libraries, const Gpu& gpu);

  /// Reports the figures of the PCIe link. An idle link slows down, so call this straight after a copy.
  void report_link() const;
  /// Takes one sample of the clock, the power, the temperature and the reasons for a lower clock.
  void sample();
  /// Reports the extremes of the samples, the GPU's own limits, and its memory errors.
  void report_health() const;

 private:
  using Device = host::nvml::Device;
  using Memory = host::nvml::Memory;
  using Pci = host::nvml::Pci;
  using Process = host::nvml::Process;
  using Utilization = host::nvml::Utilization;
  using Temperature = host::nvml::Temperature;
  using ConfidentialState = host::nvml::ConfidentialState;

  template <class Value = unsigned, class Function, class... Selectors>
  [[nodiscard]] std::optional<Value> read(Function* function, Selectors... selectors) const {
    Value value{};
    const bool has_answer =
        device_ != nullptr && function != nullptr && function(device_, selectors..., &value) == 0;
    return has_answer ? std::optional(value) : std::nullopt;
  }
  [[nodiscard]] std::optional<unsigned long long> memory_errors(int kind) const;

  SharedLibrary library_;
#define X(name, ...) std::add_pointer_t<__VA_ARGS__> name = library_.find<__VA_ARGS__>("nvml" #name);
  ENVFORGE_NVML_CALLS(X)
  ENVFORGE_NVML_HEALTH_CALLS(X)
  ENVFORGE_NVML_NEWER_CALLS(X)
#undef X
  Device device_ = nullptr;
  std::optional<unsigned long long> corrected_before_;
  std::optional<unsigned long long> uncorrected_before_;
  std::map<std::string, double> figures_;
};

}  // namespace envforge::smoke
