#include "pipeline/hosts.h"

#include <fmt/format.h>

#include "host/host_file.h"

namespace envforge::pipeline {

std::vector<host::Gpu> described_gpus(const HostOptions& options, const plan::Matrix& matrix) {
  std::vector<host::Gpu> gpus;
  for (const std::string& list : options.gpus) {
    for (const std::string& text : words(list, ",")) {
      const auto gpu = matrix.gpus.find(text);
      if (!gpu) throw bad_input(fmt::format("unknown GPU `{}`", list), matrix.gpus.hint(text));
      gpus.push_back(*gpu);
    }
  }
  return gpus;
}

std::vector<host::Host> choose_hosts(const HostOptions& options, const plan::Matrix& matrix,
                                     const host::Host& base) {
  std::vector<host::Host> hosts;
  for (const std::string& file : options.files)
    hosts.push_back(host::parse_host(read_input(file, "host file"), file, matrix.gpus));
  if (hosts.empty() && options.gpus.empty()) hosts.push_back(base);
  if (hosts.empty()) {
    // The flags do not say which glibc the host has. A lock asks for more than the default only if a wheel
    // does, and says so.
    hosts.push_back({.name = "described", .driver = {}, .gpus = {}});
    hosts[0].platform.glibc = std::max(hosts[0].platform.glibc, base.platform.glibc);
  }
  const std::string& driver = options.driver;
  const auto version = Version::parse(
      lower(driver).starts_with('r') || lower(driver).starts_with('v') ? driver.substr(1) : driver);
  if (!driver.empty() && (!version || (*version)[0] < 100))
    throw bad_input(fmt::format("`{}` is not a driver version", driver),
                    "give the number that nvidia-smi calls Driver Version, as in 580.65.06 or 580");
  // Given beside host files, these two ask what would happen with another driver or GPU.
  for (host::Host& host : hosts) {
    if (version) host.driver = *version;
    if (!options.gpus.empty()) host.gpus = described_gpus(options, matrix);
  }
  return hosts;
}

}  // namespace envforge::pipeline
