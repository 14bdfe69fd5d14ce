#pragma once

#include "lock/lock.h"
#include "os/files.h"
#include "plan/planner.h"

namespace envforge {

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

/// The error for a stale lock under --locked.
[[noreturn]] void refuse_stale_lock(const Staleness& stale, const lock::Lock& lock,
                                    const plan::Matrix& matrix, const manifest::Manifest& manifest,
                                    const fs::path& manifest_path, const host::Hosts& hosts,
                                    const std::string& option);

}  // namespace envforge
