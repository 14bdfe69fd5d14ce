#pragma once

#include "plan/serving.h"
#include "prefix/builder.h"
#include "sources/extensions.h"

namespace envforge::pipeline {

/// Installing has shown that the lock lacks something. `create` adds it and starts again.
struct LockLacks : Error {
  LockLacks(const Error& error, Strings missing_components, Strings found_extensions)
      : Error(error), components(std::move(missing_components)), extensions(std::move(found_extensions)) {}
  Strings components;
  Strings extensions;         ///< source packages that have to be built against the environment
  plan::ServedStack stack{};  ///< the one whose entry lacks them
};

struct Filled {
  bool has_built = false;  ///< a package had to be built from source
  Strings keys;            ///< the store's entries that hold its Python packages
};

/// Fetches what the store lacks, and installs every package of the recipe into the new generation. On another
/// platform than this machine's, source packages are copied from `earlier`.
Filled fill_generation(prefix::GenerationBuilder& builder, const prefix::Recipe& recipe,
                       const plan::Matrix& matrix, sources::Supplier& supplier,
                       const std::optional<prefix::Generation>& earlier = std::nullopt);

/// The generation at `root`, with none of the caller's own settings for compilers.
sources::BuildEnvironment build_environment_of(const fs::path& root, const sources::Clients& clients);

/// `env` with the variables of the generation at `root`. Builds are not held to the limits on installing by
/// hand.
Environ variables_for_building(const fs::path& root, const Environ& env);

}  // namespace envforge::pipeline
