#pragma once

#include "activate/launch.h"
#include "manifest/manifest.h"

namespace envforge {

/// Returns the variables that the generation at `root` sets. Its cuda/ folder must be complete.
std::vector<activate::Variable> variables_for(const fs::path& root, const std::string& name,
                                              const manifest::Request& request, bool wsl2);

}  // namespace envforge
