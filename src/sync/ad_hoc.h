// The manifests that `run` writes by itself. They and their locks are kept under ENVFORGE_HOME.
#pragma once

#include "workspace/workspace.h"

namespace envforge {

/// Whether `run` hands this file to Python: its name ends in .py, or its first line starts envforge.
bool is_python_script(const fs::path& file);
/// The manifest for a script with inline metadata. It is empty for a script that has none.
fs::path manifest_of_script(Workspace& workspace, const fs::path& script);
/// A manifest that adds the packages to `base`, as a layer. With an empty `base`, it has them alone.
fs::path manifest_with(Workspace& workspace, const fs::path& base, const Strings& packages);

}  // namespace envforge
