#pragma once

#include "sources/supplier.h"

namespace envforge::lab {

struct MirrorChanges {
  std::size_t added = 0;
  std::uint64_t bytes = 0;  ///< of those added
  std::size_t verified = 0;
  Strings replaced;  ///< were there, with the wrong contents
};

/// Adds to `folder` whatever the entries of `lock` need, and hashes what it has already. Each file
/// appears whole. The caller has consent for the lock's source packages.
MirrorChanges fill_mirror(const fs::path& folder, const lock::Lock& lock, const plan::Matrix& matrix,
                          sources::Supplier& supplier);

}  // namespace envforge::lab
