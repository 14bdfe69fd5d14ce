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

/// Gives `to` the owner, the group and the permissions of `from`. Returns false if this user may not.
bool copy_ownership(const fs::path& from, const File& to);
/// Writes a file's contents into another that exists, which so keeps its owner.
void overwrite(const fs::path& from, const fs::path& to);

/// It does nothing if this user is not in the group.
void let_group_read(const fs::path& file, unsigned group);

}  // namespace envforge::disk
