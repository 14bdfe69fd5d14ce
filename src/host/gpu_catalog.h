#pragma once

#include "host/host.h"
#include "util/yaml.h"

namespace envforge::host {

/// One generation of GPU.
struct GpuFamily {
  Capability capability = 0;
  std::string architecture;
  unsigned first_driver = 0;  ///< driver branches; zero where there is no bound
  unsigned last_driver = 0;
  Version first_cuda;  ///< the releases whose compilers can target it; the last is empty while that goes on
  Version last_cuda;
  Strings models;
  Strings with_arm;    ///< the models that come only with an Arm processor
  Strings throttling;  ///< the models that lower their clock under load by design
  bool is_jetson = false;
  Strings data_centre;              ///< the models for data centres
  bool is_all_data_centre = false;  ///< a GPU with this capability is one, whatever its name
};

/// GPUs by the names that people and nvidia-smi give them.
class GpuCatalog {
 public:
  /// Adds the rows of a `gpus:` list. A model that is named again takes its new capability.
  void add(const yaml::Node& rows);
  /// Returns the family, which is new if there was none with this capability.
  GpuFamily& add_models(Capability capability, const std::string& architecture, const Strings& names);
  /// The host, with each GPU under the catalog's own name for it. So "A100-SXM4-80GB" becomes "A100".
  [[nodiscard]] Host with_models(Host host) const;
  /// Whether any of the host's GPUs comes only with an Arm processor.
  [[nodiscard]] bool implies_arm(const Host& host) const;
  [[nodiscard]] bool throttles_by_design(const Gpu& gpu) const;
  [[nodiscard]] bool is_data_centre(const Gpu& gpu) const;
  /// Finds a GPU by its model's name or by its compute capability.
  [[nodiscard]] std::optional<Gpu> find(std::string_view text) const;
  /// Returns advice for someone whose `text` was not found.
  [[nodiscard]] std::string hint(std::string_view text) const;
  /// Returns null for a capability that the tables lack.
  [[nodiscard]] const GpuFamily* family(Capability capability) const;
  [[nodiscard]] const std::vector<GpuFamily>& families() const { return families_; }

 private:
  struct Model {
    Gpu gpu;
    Strings tokens;
  };
  std::vector<GpuFamily> families_;
  std::vector<Model> models_;
};

}  // namespace envforge::host
