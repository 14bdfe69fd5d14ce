#pragma once

#include "fetch/stream.h"
#include "home/listing.h"

namespace envforge::fetch {

/// The archive is broken, or holds something that we refuse to create.
class BadArchive : public Error {
 public:
  BadArchive(std::string_view archive, const std::string& problem);
};

struct Limits {
  std::uint64_t bytes = 0;
  std::size_t entries = 200'000;

  /// Allows 1 GiB plus 20 times the archive's size. Real CUDA archives expand less than 10 times.
  static Limits for_size(std::uint64_t archive_size) {
    return {(std::uint64_t{1} << 30U) + 20 * archive_size};
  }
};

/// Unpacks a .conda, a wheel, a zip, or a tar compressed with xz, bzip2, gzip or zstd, into a new folder as
/// it is read. Only files and links inside that folder are made. Returns what was written, hashed on the way.
Listing unpack(Stream& input, const std::string& name, const fs::path& folder, const Limits& limits);

/// Reads one small file of a conda package's metadata. The result is empty if there is no such file.
std::string read_member(Stream& input, const std::string& name, const std::string& member);

/// Whether a link at `path` to `target` stays in its tree, whatever other links there are.
bool link_stays_inside(std::string_view path, std::string_view target);

}  // namespace envforge::fetch
