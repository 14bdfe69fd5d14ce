// What the portable half of disk.h shares with each system's half.
#pragma once

#include "os/files.h"

namespace envforge::disk {

fs::path folder_of(const fs::path& path);
/// A hidden name in the same folder.
fs::path beside(const fs::path& path, const std::string& suffix);
/// Creates a read-only file that is executable if `model` is.
File create_like(const fs::path& model, const fs::path& path);
void copy_time(const File& from, const File& to);
bool hard_link(const fs::path& from, const fs::path& to);

}  // namespace envforge::disk
