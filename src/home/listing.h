#pragma once

#include <map>

#include "os/files.h"

namespace envforge {

/// One file or symbolic link, as it was when it was installed.
struct FileRecord {
  std::string target{};  ///< not empty for a link, which has nothing else
  std::string hash{};
  std::uint64_t size = 0;
  std::uint64_t modified = 0;
  bool executable = false;

  [[nodiscard]] bool is_link() const { return !target.empty(); }
};

/// By relative path. Python's bytecode caches are never listed: the interpreter rewrites them.
using Listing = std::map<std::string, FileRecord>;

bool is_bytecode(std::string_view path);

/// Lists the tree at `root`. Files that `known` has, with the same size, are not hashed again.
Listing scan_tree(const fs::path& root, const Listing& known = {});
std::string format_listing(const Listing& listing);
Listing read_listing(const fs::path& file);

enum class Depth { quick, full };
enum class Damage { none, missing, changed };

/// A quick look trusts a file whose size and time are as recorded; a full one hashes it anyway.
Damage inspect(const fs::path& path, const FileRecord& record, Depth depth);
/// The paths under `root` that are not as listed.
std::map<std::string, Damage> find_damage(const fs::path& root, const Listing& listing, Depth depth);

}  // namespace envforge
