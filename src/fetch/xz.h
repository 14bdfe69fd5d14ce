#pragma once

#include "fetch/stream.h"

namespace envforge::fetch {

/// Decompresses an .xz stream, on several threads where it has several blocks. libarchive would use one.
std::unique_ptr<Stream> open_xz(Stream& input, const std::string& name);

}  // namespace envforge::fetch
