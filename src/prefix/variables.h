#pragma once

#include "activate/launch.h"
#include "manifest/manifest.h"

namespace envforge::prefix {

/// What an environment sets, for the generation at `root`. Its cuda/ must be in place.
std::vector<activate::Variable> variables_for(const fs::path& root, const std::string& name,
                                              const manifest::Request& request, bool wsl2);

}  // namespace envforge::prefix
