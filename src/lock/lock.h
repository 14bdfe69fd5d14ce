// The lock: exact files for each stack. It holds no time, local path or server name.
#pragma once

#include "plan/planner.h"

namespace envforge::lock {

enum class Registry { conda_forge, nvidia, pypi, pytorch };

struct Package {
  Registry registry = Registry::conda_forge;
  std::string name;
  std::string version;
  std::string file;        ///< relative to the registry's folder in a mirror
  std::uint64_t size = 0;  ///< zero where the index does not say
  std::string sha256;

  bool operator==(const Package&) const = default;
  [[nodiscard]] bool from_python_index() const {
    return registry == Registry::pypi || registry == Registry::pytorch;
  }
  /// Installing it runs its own build script.
  [[nodiscard]] bool is_source() const { return from_python_index() && !file.ends_with(".whl"); }
  [[nodiscard]] std::string file_name() const { return file.substr(file.rfind('/') + 1); }
  [[nodiscard]] std::string mirror_path() const;
};

using Packages = std::vector<Package>;

struct Entry {
  plan::Choice choice;
  std::string inputs;  ///< a digest of what the pins were resolved from; while it holds, they are kept
  Version glibc;       ///< the oldest that these files run on
  std::map<std::string, std::string> sources;  ///< for cuda, cudnn, ptxas and libdevice
  Strings components;
  Packages cuda;                 ///< unpacked into the store, and shown in cuda/
  Packages interpreter;          ///< conda packages of one store prefix
  Packages python;               ///< installed into the environment itself
  Packages toolchain;            ///< conda packages of the host compiler's store prefix
  std::vector<Capability> gpus;  ///< what builds compile for; sorted, and empty if nothing is built

  bool operator==(const Entry&) const = default;
  /// Of every list, each once.
  [[nodiscard]] Packages packages() const;
};

struct Lock {
  std::string manifest;  ///< its digest
  std::vector<Entry> entries;
};

std::string_view name_of(Registry registry);
/// Whether every field is safe to put in a path, a URL or a client's arguments.
bool is_well_formed(const Package& package);
std::uint64_t total_size(const Packages& packages);

fs::path lock_path_for(fs::path manifest);
Lock parse_lock(std::string_view bytes, const std::string& file);
Lock read_lock(const fs::path& file);
/// Sorted, so that equal locks are equal bytes.
std::string format_lock(Lock lock);
std::string format_entry(Entry entry);
/// Equal for entries that install the same files.
std::string digest(const Entry& entry);

/// Where the manifest builds anything, adds the GPUs of those `hosts` that the entry fits. True if any was
/// new.
bool add_gpus(Entry& entry, const plan::Matrix& matrix, const manifest::Manifest& manifest,
              const std::vector<host::Host>& hosts);
/// The same for each entry, with the hosts that take it.
bool add_gpus(Lock& lock, const plan::Matrix& matrix, const manifest::Manifest& manifest,
              const std::vector<host::Host>& hosts);

/// The entry that `host` takes, or null.
const Entry* entry_for(const Lock& lock, const plan::Matrix& matrix, const manifest::Manifest& manifest,
                       const host::Host& host);

}  // namespace envforge::lock
