// What the installed Python packages say that they need.
#pragma once

#include "generation/generation.h"
#include "generation/recipe.h"
#include "manifest/marker.h"
#include "manifest/requirement.h"
#include "plan/matrix.h"

namespace envforge {

/// The .dist-info folder of each installed package, by the package's name.
std::map<std::string, fs::path> metadata_folders(const Generation& generation);
/// What an installed package needs on this Python, without any extra.
manifest::Requirements needs_of(const fs::path& metadata, const manifest::MarkerTarget& target);

/// Throws if a locked wheel needs a package that the lock does not have.
void require_dependencies(const Generation& generation, const Recipe& recipe, const plan::Matrix& matrix);

}  // namespace envforge
