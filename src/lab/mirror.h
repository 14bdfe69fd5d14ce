#pragma once

#include "plan/matrix.h"
#include "supply/extensions.h"
#include "supply/supplier.h"

namespace envforge::lab {

struct MirrorChanges {
  std::size_t added = 0;
  std::uint64_t bytes = 0;  ///< the size of the files that were added
  std::size_t verified = 0;
  Strings replaced;  ///< files that were there already, but had the wrong contents
};

using InstallTemporarily = std::function<BuildEnvironment(const lock::Entry&)>;

/// Adds the files that the lock needs to `folder`, and checks the hashes of those that are there. No file is
/// ever seen half written. The caller must have consent for the lock's source packages. `install_temporarily`
/// is called for an entry whose extensions have to be built.
MirrorChanges fill_mirror(const fs::path& folder, const manifest::Manifest& manifest, const lock::Lock& lock,
                          const plan::Matrix& matrix, Supplier& supplier,
                          const InstallTemporarily& install_temporarily);

}  // namespace envforge::lab
