// A lock names the exact files of each stack. It has no timestamps, and names no server or folder that the
// manifest does not. docs/architecture.md describes the format.
#pragma once

#include <map>

#include "model/gpu_code.h"
#include "model/package.h"
#include "model/platform.h"
#include "model/stack.h"

namespace envforge::lock {

inline std::string summary_on(const Stack& stack, const Platform& platform) {
  return stack.summary() + (platform.suffix().empty() ? "" : " (" + platform.name() + ")");
}

/// It comes before the names of a second CUDA's packages, since the stack's own may have the same names.
constexpr const char* second_mark = "second-";

/// conda-forge's name for the libraries of NVIDIA's forward-compatibility package. Its version is their
/// driver's.
constexpr const char* forward_compat_package = "cuda-compat-impl";
inline bool is_forward_compat(const Package& package) {
  return package.name == forward_compat_package;
}

/// Everything that one stack needs on one platform. No entry refers to another, so any set of them is a lock
/// too.
struct Entry {
  Choice choice;
  Platform platform;
  /// A digest of what the packages were resolved from. While it stays the same, they are not resolved again.
  std::string inputs;
  StringMap sources;  ///< where each part comes from: cuda, cudnn, ptxas, libdevice and so on
  Strings components;
  Packages cuda;         ///< unpacked into the store, and linked into cuda/
  Packages interpreter;  ///< conda packages, which make up one entry of the store
  Packages python;       ///< installed into the environment itself
  Packages toolchain;    ///< the host compiler's conda packages, which make up another entry
  Packages build_tools;  ///< needed only while source packages are built
  Strings extensions;    ///< the source packages in `python` that are built against the environment itself
  Strings conda{};       ///< the specs that `interpreter` was solved for, besides Python
  Strings
      found_components{};  ///< those that the audit has found to be needed, and libraries of a second CUDA
  std::vector<Capability> gpus;  ///< what builds compile for; sorted, and empty if nothing is built

  /// The part of `inputs` after a dash, which stands for what the folders under `pip` need. Release 0.1.0
  /// wrote none.
  [[nodiscard]] std::string folder_inputs() const {
    return inputs.find('-') == std::string::npos ? "" : inputs.substr(inputs.find('-') + 1);
  }
  /// That of its interpreter, such as 3.12. A stack without Python has one too, if it takes wheels.
  [[nodiscard]] Version python_series() const;
  /// Whether a package of `cuda` belongs to another version of CUDA or cuDNN than the stack's.
  [[nodiscard]] bool is_second(const Package& package) const {
    return package.is_from(Registry::conda_forge) &&
           (package.name.starts_with(second_mark) ||
            (sources.contains("second-cudnn") && contains(package.name, "cudnn")));
  }
  /// The packages of all the lists, each once.
  [[nodiscard]] Packages packages() const;
  /// The stack on one line, with the platform unless that is the default.
  [[nodiscard]] std::string summary() const { return summary_on(choice.stack, platform); }
  bool operator==(const Entry&) const = default;
};

struct Lock {
  std::string manifest;  ///< the manifest's digest
  std::vector<Entry> entries;
  /// Entries that could not be locked again after the manifest had changed. Nothing installs them.
  std::vector<Entry> outdated{};
  bool has_counts = true;  ///< false for format 1, which does not say how many files each entry has
};

/// A lock with a merge conflict is read as the packages of both sides, with this in place of its digests. So
/// it is never current, and resolving again prefers those versions.
constexpr const char* merged_mark = "merge-conflict";

/// envforge writes a lock, so every fault in one has the same fix.
constexpr const char* restore_or_relock =
    "restore the lock from version control, or delete it and run `envforge lock`";

/// Reads any released format. The entries of format 1 are for the default Platform.
Lock parse_lock(std::string_view bytes, const std::string& file);
/// The stack and the platform of the first entry of a lock that envforge has written. Its packages are not
/// read, which saves most of the time.
Entry parse_first_stack(std::string_view bytes, const std::string& file);
/// Writes the current format. Everything is sorted, so equal locks give equal bytes.
std::string format_lock(Lock lock);

/// Equal for two entries that install the same files.
std::string digest(const Entry& entry);
/// The text of an entry that a generation's digest is taken over. It must never change.
std::string hash_text(Entry entry);

}  // namespace envforge::lock
