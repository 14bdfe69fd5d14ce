#pragma once

#include "os/files.h"

namespace envforge::fetch {

/// Writes these files of `root` as an uncompressed tar, in this order, with no owners or times.
void pack(const fs::path& root, const Strings& files, File& output);

}  // namespace envforge::fetch
