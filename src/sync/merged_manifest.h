#pragma once

#include "workspace/workspace.h"

namespace envforge {

/// Gives what project::parse_with_requirements gives, as far as telling whether an environment is up to date
/// needs it. Merging a lock of another tool takes a tenth of a second, which `run` must not pay each time. So
/// the result is kept in the cache until the manifest or one of its files changes.
manifest::Manifest merged_manifest(Workspace& workspace, const fs::path& path, const std::string& bytes);

}  // namespace envforge
