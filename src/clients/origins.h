// Fetching locked Python packages from the places that they were locked from.
#pragma once

#include "clients/indexes.h"

namespace envforge {

/// It fetches exactly the packages' files, by their hashes, and throws if it cannot.
using FetchFrom = std::function<void(const Clients&, const SearchOrder&, const Packages&)>;

/// The wheels among the packages, in one list for each place that the lock names.
std::vector<Packages> wheels_by_origin(const Clients& clients, const Indexes& all, const Packages& packages);

/// Calls `fetch` with the packages of each place. A lock of an earlier release, or one that was made from a
/// mirror or at another site, may name the wrong place. So if the files are not there, the others of `all`
/// are tried, which the hashes keep safe. If nothing works, the first error is thrown. `work` is a scratch
/// folder.
void fetch_by_origin(const Clients& clients, const Indexes& all, const Packages& packages,
                     const fs::path& work, const FetchFrom& fetch);

}  // namespace envforge
