// Unpacks locked wheels for the store, with the layout that they have in the archive.
#pragma once

#include "clients/indexes.h"
#include "home/listing.h"
#include "os/growing_files.h"

namespace envforge {

/// Whether envforge reads the wheel itself: from a mirror, or from a folder.
bool can_stream(const Clients& clients, const Package& wheel);

/// Fetches, hashes and unpacks in one pass. This may throw fetch::NotStreamable.
Listing unpack_locked_wheel(const Clients& clients, const Package& wheel, const fs::path& folder,
                            const std::atomic<bool>& stop,
                            const std::function<void(std::uint64_t)>& on_progress);

struct WheelTarget {
  fs::path python;  ///< an interpreter that runs here
  Strings
      uv_options{};  ///< they name the wheels' own platform and Python, if those are not the interpreter's
};

struct UnpackedWheel {
  fs::path folder;
  Listing listing;
};

/// Has uv download, check and unpack the wheels under `work`. The results are in the same order.
std::vector<UnpackedWheel> unpack_with_uv(const Clients& clients, const Packages& wheels,
                                          const Indexes& indexes, const WheelTarget& target,
                                          const fs::path& work, ThreadPool& pool);

/// The name and version of one wheel, or the number of several.
/// The records of the large files of a tree that a client has finished, without their times.
Listing hashed_while_written(GrowingFiles& growing, const fs::path& tree);

std::string label_of_wheels(const Packages& wheels);

}  // namespace envforge
