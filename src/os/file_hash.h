#pragma once

#include "os/files.h"
#include "util/hash.h"

namespace envforge {

std::string sha256_of_file(const fs::path& path);
std::string content_hash_of_file(const fs::path& path);
/// Whether both are files with the same bytes, or links with the same target.
bool have_same_contents(const fs::path& a, const fs::path& b);

}  // namespace envforge
