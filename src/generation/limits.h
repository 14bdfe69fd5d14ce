// Keeps `pip install` and `uv pip install` inside an environment from breaking its stack. Neither looks at
// what the installed packages need, unless it is given that as constraints.
#pragma once

#include "generation/generation.h"
#include "generation/recipe.h"
#include "plan/matrix.h"

namespace envforge {

/// pip and uv both split a list of paths at spaces, so they get the file as a URL.
std::string constraints_url(const fs::path& root);

/// Writes the constraints, and a pip.conf that names them. The generation must have its packages.
void limit_installers(const Generation& generation, const Recipe& recipe, const plan::Matrix& matrix);

}  // namespace envforge
