// The PEP 751 lock that uv writes.
#pragma once

#include "model/package.h"

namespace envforge::sources {

struct PylockEntry {
  std::string name;
  std::string version;     ///< empty for a folder
  bool is_direct = false;  ///< it comes from a path, a URL or a repository, and not from an index
  std::string index{};     ///< empty if it was found through a page or a folder of links
  std::string url{};
  std::string file_name{};
  std::uint64_t size = 0;
  std::string sha256{};
  std::string commit{};
};

/// Takes the most specific of the wheels that uv lists for each package, or its source archive if it has no
/// wheel.
std::vector<PylockEntry> parse_pylock(std::string_view text);
/// Writes a pylock.toml with only names and versions, which uv then prefers.
std::string format_preferences(const Packages& packages);

}  // namespace envforge::sources
