// Sorts a project's conda packages: those that set a key, those that PyPI supplies better, and those that
// stay with conda.
#pragma once

#include "project/draft.h"

namespace envforge::project {

/// Returns the packages that move to PyPI, frameworks among them.
manifest::Requirements sort_conda_specs(const Dependencies& found, const Libraries& libraries, Draft& draft);

}  // namespace envforge::project
