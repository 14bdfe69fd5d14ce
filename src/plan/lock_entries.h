// Which entry of a lock each host takes.
#pragma once

#include "lock/lock.h"
#include "plan/planner.h"

namespace envforge::plan {

/// The entry that `host` takes, or null if none fits it.
const lock::Entry* entry_for(const lock::Lock& lock, const Matrix& matrix, const manifest::Manifest& manifest,
                             const host::Host& host);

const lock::Entry* entry_among(const std::vector<lock::Entry>& entries, const Matrix& matrix,
                               const manifest::Manifest& manifest, const host::Host& host);

/// The entries that at least one of the hosts takes.
std::vector<lock::Entry> entries_taken(const lock::Lock& lock, const Matrix& matrix,
                                       const manifest::Manifest& manifest, const host::Hosts& hosts);

/// If the manifest builds anything, adds the GPUs of those `hosts` that the entry fits. Returns whether any
/// was new.
bool add_gpus(lock::Entry& entry, const Matrix& matrix, const manifest::Manifest& manifest,
              const std::vector<host::Host>& hosts);
/// Does the same for each entry, with the hosts that take it.
bool add_gpus(lock::Lock& lock, const Matrix& matrix, const manifest::Manifest& manifest,
              const std::vector<host::Host>& hosts);

}  // namespace envforge::plan
