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
  unsigned memory_utilisation =
      0;  ///< the share of the time in which its memory was read or written, in percent
  std::optional<unsigned> power{};  ///< in percent of its limit
  unsigned index = 0;               ///< as nvidia-smi numbers it
  bool throttles_by_design =
      false;  ///< by the tables, a sound card of this model lowers its clock under load

  /// Gives a text such as "GPU 2 (A100 at 0000:47:00.0)".
  [[nodiscard]] std::string label() const;
};

/// Writes a bus id as lspci and the kernel's log do. NVML and CUDA each have a form of their own.
std::string plain_bus_id(const std::string& id);

/// The GPUs and MIG instances that CUDA_VISIBLE_DEVICES leaves to a process with these variables.
/// An index counts in the order of the bus. CUDA does the same unless the GPUs differ.
std::vector<Device> visible_devices(const std::vector<Device>& devices, const Environ& env);

/// Turns a list of UUIDs for CUDA_VISIBLE_DEVICES into places in the order of the bus. It returns nothing if
/// an item is not a whole GPU of `devices`, since a MIG instance has no such number.
std::optional<std::string> as_bus_numbers(const std::vector<Device>& devices, const std::string& uuids);

/// A GPU that the driver counts, but cannot describe.
struct UnreadableGpu {
  unsigned index = 0;
  int code = 0;  ///< NVML's error number
  std::string bus_id;
};

/// Without persistence mode the driver starts each GPU anew for each program. With eight large GPUs that can
/// take half a minute.
constexpr std::chrono::minutes driver_patience{3};
constexpr const char* persistence_advice =
    "an administrator can keep the driver started with `sudo nvidia-smi -pm 1`";

/// Tells the user something while they wait.
using Notify = std::function<void(const std::string& text)>;

struct NvmlReading {
  enum class State { no_library, unloadable, failed, crashed, hung, read };
  State state = State::no_library;
  int code = 0;            ///< NVML's error number, if it failed
  std::string load_error;  ///< what the loader has said, if the library is unloadable
  bool was_slow = false;
  Version driver;
  std::vector<Device> devices;
  std::vector<UnreadableGpu> unreadable;
  std::size_t count = 0;  ///< with the GPUs that are kept from this process
};

/// Queries the first of `libraries` that loads. It does so in a child process, because a broken driver hangs
/// or crashes its callers.
NvmlReading read_nvml(const Strings& libraries, const Notify& notify);

/// Takes readings again and again from one child process, because starting NVML can take a second.
class NvmlWatcher {
 public:
  NvmlWatcher(const Strings& libraries, std::chrono::milliseconds interval);
  [[nodiscard]] const NvmlReading& first() const { return first_; }
  const NvmlReading& latest();

 private:
  bool take(const std::string& more);

  BackgroundProcess child_;
  std::string unread_;
  NvmlReading first_;
  NvmlReading latest_;
  std::chrono::steady_clock::time_point heard_;
  std::chrono::milliseconds interval_;
};

}  // namespace envforge::host
