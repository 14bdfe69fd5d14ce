#pragma once

#include "os/files.h"

namespace envforge {

/// Makes an installed wheel of the package `name` take its Python code from `project`. Its compiled modules
/// stay in the environment, so that environments with different stacks can share one project.
void make_editable(const fs::path& site_packages, const std::string& name, const fs::path& project);

/// Has Python look for modules in these folders, after all others.
void add_project_folders(const fs::path& site_packages, const Strings& folders);

}  // namespace envforge
