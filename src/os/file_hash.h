#pragma once

#include "os/files.h"
#include "util/hash.h"

namespace envforge {

std::string sha256_of_file(const fs::path& path);
std::string content_hash_of_file(const fs::path& path);

}  // namespace envforge
