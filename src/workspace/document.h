#pragma once

#include "model/finding.h"
#include "os/files.h"

namespace envforge {

struct Document {
  std::string text;
  Strings left_out{};       ///< what the input had and the text lacks, each with the reason
  Findings conflicts{};     ///< why an imported manifest has no stack as it is
  bool is_private = false;  ///< it has a password, or comes from a file that not everyone may read
};

/// Refuses to replace a different file unless `force` is set.
void save_document(const Document& document, const fs::path& file, bool force);

}  // namespace envforge
