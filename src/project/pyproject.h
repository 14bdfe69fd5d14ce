#pragma once

#include "project/dependencies.h"

namespace envforge::project {

/// Reads [project], [dependency-groups], [tool.poetry] and [tool.uv]. `extras` are the extras and groups to
/// add.
void read_pyproject(const yaml::Node& root, const Strings& extras, const fs::path& folder,
                    Dependencies& found);

}  // namespace envforge::project
