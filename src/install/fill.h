#pragma once

#include "generation/builder.h"
#include "resolve/need.h"
#include "supply/extensions.h"

namespace envforge {

struct Filled {
  bool has_built = false;  ///< a package had to be built from source
  Strings keys;            ///< the store's entries that hold its Python packages
};

/// Fetches what the store lacks, and installs every package of the recipe into the new generation. On another
/// platform than this machine's, source packages are copied from `earlier`.
/// It refuses if a source package turns out to be an extension.
Result<Filled> fill_generation(GenerationBuilder& builder, const Recipe& recipe, const plan::Matrix& matrix,
                               Supplier& supplier, const std::optional<Generation>& earlier = std::nullopt);

/// The generation at `root`, with none of the caller's own settings for compilers.
BuildEnvironment build_environment_of(const fs::path& root, const Clients& clients);

/// `env` with the variables of the generation at `root`. Builds are not held to the limits on installing by
/// hand.
Environ variables_for_building(const fs::path& root, activate::Launch launch, const Environ& env);

}  // namespace envforge
