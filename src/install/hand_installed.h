// Packages that a user installed with pip, which a new generation must not lose silently.
#pragma once

#include "clients/indexes.h"
#include "generation/late_changes.h"
#include "generation/recipe.h"
#include "install/install.h"

namespace envforge {

/// Those that the new generation must get too. It says what becomes of the others, and throws if one would
/// replace a part of the planned stack.
std::vector<PackageChange> packages_to_carry(const Handover& handover, const Recipe& recipe,
                                             const InstallRequest& request, const Libraries& libraries,
                                             Reporter& reporter);

/// Installs ipykernel if the generation lacks it. It goes in like a package that was installed by hand.
void require_ipykernel(const Generation& generation, const Indexes& indexes, const Environ& env,
                       const Clients& clients);

/// Packages are copied while Python stays the same, and are otherwise installed again. One that was compiled
/// against another stack is built again. If that fails it is left out with a warning, since it could not load
/// anyway.
void carry_packages(const std::vector<PackageChange>& packages, const Generation& from, const Generation& to,
                    const plan::Matrix& matrix, const Indexes& indexes, const Clients& clients);

}  // namespace envforge
