#pragma once

#include "lock/lock_file.h"
#include "pipeline/relocking.h"

namespace envforge::pipeline {

/// Why a lock cannot be used as it is.
struct Staleness {
  enum class Reason { missing, merge_conflict, manifest_changed, wrong_hash, no_entry_for_host, new_gpu };

  Reason reason;
  std::string explanation;
};

/// Absent if the lock is current for the hosts. It throws if the lock lacks packages. A new kind of GPU to
/// build for counts only with `may_change`.
std::optional<Staleness> find_staleness(lock::Lock lock, const plan::Matrix& matrix,
                                        const manifest::Manifest& manifest,
                                        const std::vector<host::Host>& hosts, bool may_change);

struct ProjectLock {
  FileLock folder;                         ///< it excludes every user on this node
  std::optional<FileLock> across_nodes{};  ///< it excludes the other nodes that use this home
};

/// A command holds this from before it reads a manifest and its lock until it has written them, so that two
/// commands lose nothing of each other's. It must not hold an environment's lock while it waits here.
ProjectLock lock_project(const Home& home, const fs::path& manifest_path, Reporter& reporter);

/// The lock beside a manifest. `create`, `mirror` and `bundle` follow it if it is current, and otherwise
/// write it.
class LockUpdate {
 public:
  /// With `must_be_current`, this throws if the lock would have to be written.
  LockUpdate(const fs::path& manifest_path, const manifest::Manifest& manifest, const plan::Matrix& matrix,
             std::vector<host::Host> hosts, bool must_be_current);

  /// Returns the lock, after `locker` has updated it if that was needed.
  const lock::LockFile& finish(const Locker& locker, const RelockOptions& options = {});
  /// Makes it serve these hosts, which include those that it has. Call it before finish().
  void serve(const host::Hosts& hosts, const plan::Matrix& matrix, const manifest::Manifest& manifest);
  /// From now on the lock changes only in memory. The caller saves it.
  void hold_back() { is_held_back_ = true; }
  /// Goes on with a lock that is current already.
  void take(lock::LockFile lock) {
    lock_ = std::move(lock);
    stale_.reset();
  }
  [[nodiscard]] const lock::LockFile& lock() const { return lock_; }

  /// Puts `whole` in the place of the entry that it completes, and writes the lock. This takes the project's
  /// lock itself.
  const lock::LockFile& replace(const lock::Entry& entry, const lock::Entry& whole, const Home& home,
                                Reporter& reporter);

 private:
  void write(Reporter& reporter) const;

  fs::path path_;
  std::vector<host::Host> hosts_;
  lock::LockFile lock_;
  std::optional<Staleness> stale_;
  bool is_held_back_ = false;
};

}  // namespace envforge::pipeline
