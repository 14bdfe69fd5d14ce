// The index files that let a manifest be locked from a mirror. Installing from a mirror does not need them.
#pragma once

#include "clients/clients.h"
#include "lock/lock.h"
#include "plan/candidate.h"

namespace envforge::lab {

/// The folders of a mirror that hold packages.
constexpr std::array package_folders{"built",  "by-hash", "channels", "conda-forge",
                                     "direct", "nvidia",  "pypi"};
constexpr const char* list_of_hashes = "by-hash/known";

void copy_nvidia_indexes(const fs::path& mirror, const lock::Entry& entry, const plan::Candidate& rows,
                         const Clients& clients);
/// Writes conda's repodata.json for the lock's packages, and a page of links for pypi/.
void write_listings(const fs::path& mirror, const lock::Lock& lock, Reporter& reporter);
/// Makes those indexes forget the files, which are given by their paths in the mirror.
void take_out_of_listings(const fs::path& mirror, const std::function<bool(const std::string&)>& is_gone);

}  // namespace envforge::lab
