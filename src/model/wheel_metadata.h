// The two files in which a Python package describes itself: RECORD lists its files, and METADATA the rest.
#pragma once

#include "util/text.h"

namespace envforge {

struct RecordRow {
  std::string path;  ///< it starts at site-packages
  std::string hash{};
  std::optional<std::uint64_t> size{};
};

std::vector<RecordRow> parse_record_file(std::string_view text);
/// One line, with its line break.
std::string format_record_row(const RecordRow& row);
/// A SHA-256 as a row has it: after `sha256=`, in URL-safe Base64 with no padding.
std::string as_record_hash(const std::string& sha256);

/// The values of every header with this name, such as Requires-Dist.
Strings metadata_values(std::string_view text, std::string_view name);

}  // namespace envforge
