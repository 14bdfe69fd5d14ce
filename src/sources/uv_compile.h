// One run of uv's solver.
#pragma once

#include "manifest/requirement.h"
#include "sources/indexes.h"
#include "sources/uv_failure.h"

namespace envforge::sources {

/// What to use in place of a package's own metadata, which uv cannot parse.
struct FixedMetadata {
  std::string name;
  std::string version;  ///< empty for every version
  Strings requirements{};
  Strings extras{};
};

struct PipProblem {
  manifest::Requirements wanted;       ///< the manifest's `pip`
  manifest::Requirements constraints;  ///< the manifest's `constraints`
  manifest::Requirements overrides;
  Strings planned;    ///< what the stack itself needs: the framework, CUDA's wheels, and pip
  Strings holds;      ///< constraints from envforge's tables; an override lifts them
  Strings buildable;  ///< packages that are taken as source
  Strings left_out;   ///< packages that the solver is to ignore
  bool may_build_anything = false;
  Strings not_isolated;  ///< packages whose build scripts see the packages of `interpreter`; `:all:` for
                         ///< every one
  Environ build_env;
  Strings build_constraints;
  std::optional<Date> as_of;
  std::map<std::string, std::optional<Date>> dates;  ///< by package, in place of `as_of`
  std::vector<FixedMetadata> metadata;
  Indexes indexes;
  Packages preferred;  ///< versions to keep where they still fit
  Version python;
  Platform platform;
  fs::path interpreter;  ///< any Python will do, unless something is built
  bool without_dependencies = false;
  bool lowest = false;  ///< take the lowest version of what is asked for by name
};

struct PipAnswer {
  std::optional<Packages> packages;
  UvFailure failure{};
};

/// Throws only for a fault of the network, or of uv itself.
PipAnswer compile(const Clients& usual, const PipProblem& problem);
/// The text of a uv.toml that gives uv this metadata.
std::string format_metadata(const std::vector<FixedMetadata>& metadata);

}  // namespace envforge::sources
