// Packages that a user installed with pip, which a new generation must not lose silently.
#pragma once

#include "prefix/contents.h"
#include "prefix/generation.h"
#include "prefix/recipe.h"
#include "sources/clients.h"

namespace envforge::pipeline {

/// Those that must be installed again. This throws if one would replace a part of the planned stack.
/// With `drop`, it only warns that they are left out.
std::vector<prefix::PackageChange> packages_to_carry(const prefix::Generation& current,
                                                     const prefix::Recipe& recipe, const Libraries& libraries,
                                                     bool drop, Reporter& reporter);

/// A package that was compiled against the framework is copied if that has not changed, and is otherwise
/// built again. If that fails it is left out with a warning, since it could not load anyway.
void carry_packages(const std::vector<prefix::PackageChange>& packages, const prefix::Generation& from,
                    const prefix::Generation& to, const plan::Matrix& matrix,
                    const sources::Clients& clients);

}  // namespace envforge::pipeline
