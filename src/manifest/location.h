// Where a package is, if a manifest gives its place and not only its name.
#pragma once

#include <optional>

#include "model/package.h"
#include "util/text.h"

namespace envforge::manifest {

struct Location {
  enum class Kind { path, url, git };
  Kind kind = Kind::path;
  std::string address;   ///< a path, or a URL without `git+`, the revision and the part after `#`
  std::string revision;  ///< git's branch, tag or commit; empty for the default branch
  std::string subdirectory;
  std::string egg;   ///< the package's name, in pip's older form
  std::string hash;  ///< of the file, as ALGORITHM=DIGITS; empty if the URL has none
};

/// Reads a path, an http, https or file URL, or pip's git+URL@REVISION.
std::optional<Location> parse_location(std::string_view text);
/// Whether the text is this package's name, or the place that it has come from.
bool is_name_or_place_of(const Package& package, const std::string& text);
/// Whether the text is a URL or a folder that may stand under `indexes` or `find_links`.
bool is_index_address(std::string_view text);
/// Whether the text is a name, a URL or a folder that may stand under `channels`.
bool is_channel(std::string_view text);
/// A folder among channels must start with `.` or `/`, since a channel's name may have slashes too.
bool is_channel_folder(std::string_view text);
/// Whether the name ends as that of a wheel or of a source archive does.
bool is_archive_name(std::string_view name);

}  // namespace envforge::manifest
