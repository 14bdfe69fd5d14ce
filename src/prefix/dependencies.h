// What the installed Python packages say that they need.
#pragma once

#include "manifest/marker.h"
#include "manifest/requirement.h"
#include "plan/matrix.h"
#include "prefix/generation.h"
#include "prefix/recipe.h"

namespace envforge::prefix {

/// The .dist-info folder of each installed package, by the package's name.
std::map<std::string, fs::path> metadata_folders(const Generation& generation);
/// What an installed package needs on this Python, without any extra.
manifest::Requirements needs_of(const fs::path& metadata, const manifest::MarkerTarget& target);

/// Throws if a locked wheel needs a package that the lock does not have.
void require_dependencies(const Generation& generation, const Recipe& recipe, const plan::Matrix& matrix);

}  // namespace envforge::prefix
