// The machines that a command plans for.
#pragma once

#include "os/files.h"
#include "plan/matrix.h"

namespace envforge {

/// The values of --host, --driver, --gpu, --os and --arch, as they were typed.
struct HostOptions {
  Strings files;
  std::string driver;
  Strings gpus;
  std::string os{};
  std::string arch{};

  [[nodiscard]] bool describes_hosts() const { return !files.empty() || !gpus.empty(); }
  [[nodiscard]] bool any() const {
    return !files.empty() || !driver.empty() || !gpus.empty() || !os.empty() || !arch.empty();
  }
};

/// Whether a word on the command line names a host file or a folder of them, rather than a manifest or a
/// project.
bool looks_like_hosts(const fs::path& path);

std::vector<host::Gpu> described_gpus(const HostOptions& options, const plan::Matrix& matrix);
/// The described hosts, or else `base`. A driver alone means `base` with that driver.
std::vector<host::Host> choose_hosts(const HostOptions& options, const plan::Matrix& matrix,
                                     const host::Host& base);
host::Hosts choose_hosts(const HostOptions& options, const plan::Matrix& matrix, const host::Hosts& base);
/// The names of the first few, for a message.
std::string names_of(const host::Hosts& hosts);

}  // namespace envforge
