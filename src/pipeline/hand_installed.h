// Packages that a user installed with pip, which a new generation must not lose silently.
#pragma once

#include "prefix/generation.h"
#include "prefix/recipe.h"
#include "sources/clients.h"

namespace envforge::pipeline {

/// The requirements that install them again. This throws if one would replace a part of the planned stack.
/// With `drop`, it only warns that they are left out.
Strings packages_to_carry(const prefix::Generation& current, const prefix::Recipe& recipe,
                          const Libraries& libraries, bool drop, Reporter& reporter);

void carry_packages(const Strings& requirements, const prefix::Generation& generation,
                    const sources::Clients& clients);

}  // namespace envforge::pipeline
