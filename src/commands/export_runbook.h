// The use cases whose result is a text: export and runbook.
#pragma once

#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge {

struct Document {
  std::string text;
  Strings left_out{};       ///< what the input had and the text lacks, each with the reason
  Findings conflicts{};     ///< why an imported manifest has no stack as it is
  bool is_private = false;  ///< it has a password, or comes from a file that not everyone may read
};

/// `format` is a format's name, or the name of a file that usually holds it.
Document export_environment(Workspace& workspace, const std::string& name, const std::string& format);
/// `given` is a manifest, or an environment's name.
Document write_runbook(Workspace& workspace, const std::string& given, const HostOptions& hosts);

/// Refuses to replace a different file unless `force` is set.
void save_document(const Document& document, const fs::path& file, bool force);

}  // namespace envforge
