#pragma once

#include "sync/project_files.h"

namespace envforge {

/// If the error blames an item of the manifest's `optional`, this takes it out of the manifest, in memory,
/// says so, and returns true.
bool leave_out_optional(ProjectFiles& files, const Error& error, Reporter& reporter);

}  // namespace envforge
