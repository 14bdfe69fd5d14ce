#pragma once

#include "generation/generation.h"
#include "generation/recipe.h"
#include "supply/supplier.h"

namespace envforge {

/// Gives each editable repository a copy of its locked commit under src/, as pip does, from which Python then
/// imports it. Returns the keys of the store's entries that hold the commits.
Strings check_out_editable_repositories(const Generation& stack, const Recipe& recipe, Supplier& supplier);

}  // namespace envforge
