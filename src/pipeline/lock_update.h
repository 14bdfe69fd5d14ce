#pragma once

#include "lock/lock_file.h"
#include "pipeline/locking.h"

namespace envforge::pipeline {

/// Why a lock cannot be used as it is.
struct Staleness {
  enum class Reason { missing, manifest_changed, no_entry_for_host, new_gpu };

  Reason reason;
  std::string explanation;
};

/// Absent if the lock is current for the hosts. A new kind of GPU to build for counts only with `count_gpus`.
std::optional<Staleness> find_staleness(lock::Lock lock, const plan::Matrix& matrix,
                                        const manifest::Manifest& manifest,
                                        const std::vector<host::Host>& hosts, bool count_gpus);

/// The lock beside a manifest. `create`, `mirror` and `bundle` follow it if it is current, and otherwise
/// write it.
class LockUpdate {
 public:
  /// With `must_be_current`, this throws if the lock would have to be written.
  LockUpdate(const fs::path& manifest_path, const manifest::Manifest& manifest, const plan::Matrix& matrix,
             std::vector<host::Host> hosts, bool must_be_current);

  /// Returns the lock, after `locker` has updated it if that was needed.
  const lock::LockFile& finish(const Locker& locker, Reporter& reporter);

  /// Puts `whole` in the place of the entry that it completes, and writes the lock.
  const lock::LockFile& replace(const lock::Entry& entry, const lock::Entry& whole, Reporter& reporter);

 private:
  void write(Reporter& reporter) const;

  fs::path path_;
  std::vector<host::Host> hosts_;
  lock::LockFile lock_;
  std::optional<Staleness> stale_;
};

}  // namespace envforge::pipeline
