#pragma once

#include "host/host.h"
#include "os/process.h"
#include "util/text.h"

namespace envforge::host {

struct GpuProcess {
  unsigned pid = 0;
  std::uint64_t bytes = 0;  ///< zero when unknown
  std::string name;
};

/// A GPU or a MIG instance, as it is right now.
struct Device {
  Gpu gpu;
  std::string uuid;
  std::string bus_id;
  std::uint64_t memory = 0;
  std::uint64_t free_memory = 0;
  bool mig_enabled = false;  ///< work runs on its instances, not on it
  std::string parent;        ///< for a MIG instance, the UUID of its GPU
  std::vector<GpuProcess> processes;
  std::optional<unsigned> utilisation{};  ///< in percent; absent where the driver does not tell
};

struct NvmlReading {
  enum class State { no_library, failed, hung, read };
  State state = State::no_library;
  int code = 0;  ///< NVML's error number, if it failed
  Version driver;
  std::vector<Device> devices;
};

/// Queries the first of `libraries` that loads. It does so in a child process, because a broken driver hangs
/// or crashes its callers.
NvmlReading read_nvml(const Strings& libraries);

/// Takes readings again and again from one child process, because starting NVML can take a second.
class NvmlWatcher {
 public:
  NvmlWatcher(const Strings& libraries, std::chrono::milliseconds interval);
  const NvmlReading& latest();

 private:
  bool take(const std::string& more);

  BackgroundProcess child_;
  std::string unread_;
  NvmlReading latest_;
  std::chrono::steady_clock::time_point heard_;
  std::chrono::milliseconds interval_;
};

}  // namespace envforge::host
