// Which stack of a generation fits which machine. The planner's answers are written down when the generation
// is built, so that the launcher needs neither the planner nor its tables.
#pragma once

#include "host/gpu_catalog.h"
#include "host/identical_hosts.h"
#include "os/files.h"

namespace envforge::activate {

struct StackTable {
  /// The stacks that fit a GPU, best first, from this driver up to that of the GPU's next row.
  struct Fit {
    bool wsl2 = false;
    host::Gpu gpu;  ///< it has a name only if that model differs from others of its capability
    Version driver;
    std::vector<std::size_t> stacks;
  };

  std::string name;
  std::vector<Platform> platforms{};  ///< one for each stack
  std::vector<host::IdenticalHosts> known{};
  std::vector<Fit> fits{};  ///< sorted by capability, and then by driver
  host::GpuCatalog catalog{};
  /// The machine that wrote the table. Under WSL2 no file names the GPU, so this saves asking the driver.
  std::string fingerprint{};
  host::Host writer{};

  /// The stacks that fit all the host's GPUs, best first.
  [[nodiscard]] std::vector<std::size_t> fitting(const host::Host& host) const;
};

/// The rows for this capability stand for the GPUs that come after all known ones.
constexpr Capability later_gpus = 290;

fs::path table_path(const fs::path& generation);
std::string format_table(const StackTable& table);
/// Absent if the file is missing or damaged.
std::optional<StackTable> read_table(const fs::path& file);

/// A stack with NVIDIA's forward-compatibility package has a table of its own. That has two entries in the
/// place of stacks, which are the two ways to run it.
enum DriverChoice : std::size_t { with_own_driver, with_forward_compat };
fs::path forward_compat_table_path(const fs::path& stack);

}  // namespace envforge::activate
