// Packages that a user installed with pip, which a new generation must not lose silently.
#pragma once

#include "pipeline/install.h"
#include "prefix/late_changes.h"
#include "prefix/recipe.h"
#include "sources/indexes.h"

namespace envforge::pipeline {

/// Those that the new generation must get too. It says what becomes of the others, and throws if one would
/// replace a part of the planned stack.
std::vector<prefix::PackageChange> packages_to_carry(const prefix::Handover& handover,
                                                     const prefix::Recipe& recipe,
                                                     const InstallRequest& request,
                                                     const Libraries& libraries, Reporter& reporter);

/// Installs ipykernel if the generation lacks it. It goes in like a package that was installed by hand.
void require_ipykernel(const prefix::Generation& generation, const sources::Indexes& indexes,
                       const Environ& env, const sources::Clients& clients);

/// Packages are copied while Python stays the same, and are otherwise installed again. One that was compiled
/// against another stack is built again. If that fails it is left out with a warning, since it could not load
/// anyway.
void carry_packages(const std::vector<prefix::PackageChange>& packages, const prefix::Generation& from,
                    const prefix::Generation& to, const plan::Matrix& matrix, const sources::Indexes& indexes,
                    const sources::Clients& clients);

}  // namespace envforge::pipeline
