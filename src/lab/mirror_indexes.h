// The index files that let a manifest be locked from a mirror. Installing from a mirror does not need them.
#pragma once

#include "lock/lock.h"
#include "plan/candidate.h"
#include "sources/clients.h"

namespace envforge::lab {

void copy_nvidia_indexes(const fs::path& mirror, const lock::Entry& entry, const plan::Candidate& rows,
                         const sources::Clients& clients);
/// Writes conda's repodata.json for the lock's packages, and a page of links for pypi/.
void write_listings(const fs::path& mirror, const lock::Lock& lock, Reporter& reporter);

}  // namespace envforge::lab
