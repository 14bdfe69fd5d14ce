// Unpacks a wheel while it arrives. libarchive cannot do this job: a zip says only at its end which files
// are programs, and libarchive does not read that part of a stream. Its zlib is also half as fast as ISA-L.
#pragma once

#include "fetch/unpack.h"

namespace envforge::fetch {

/// The zip cannot be read from start to end, or its two lists of files disagree.
class NotStreamable : public BadArchive {
 public:
  using BadArchive::BadArchive;
};

/// Like unpack(). The caller must check the SHA-256 of the whole file, since the members' checksums are not
/// read.
Listing unpack_wheel(Stream& input, const std::string& name, const fs::path& folder, const Limits& limits);

}  // namespace envforge::fetch
