#pragma once

#include "activate/launch.h"
#include "generation/recipe.h"
#include "manifest/manifest.h"

namespace envforge {

/// Returns the variables that the generation at `root` sets. Its cuda/ folder must be complete.
std::vector<activate::Variable> variables_for(const fs::path& root, const Recipe& recipe);

}  // namespace envforge
