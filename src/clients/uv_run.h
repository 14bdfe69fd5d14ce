// One run of uv's solver.
#pragma once

#include "clients/indexes.h"
#include "manifest/requirement.h"

namespace envforge {

/// What to use in place of a package's own metadata, which uv cannot parse.
struct FixedMetadata {
  std::string name;
  std::string version;  ///< empty for every version
  Strings requirements{};
  Strings extras{};

  bool operator==(const FixedMetadata&) const = default;
};

struct PipProblem {
  manifest::Requirements wanted;       ///< the manifest's `pip`
  manifest::Requirements constraints;  ///< the manifest's `constraints`
  manifest::Requirements overrides;
  Strings planned;     ///< what the stack itself needs: the framework, CUDA's wheels, and pip
  Strings holds;       ///< constraints from envforge's tables; an override lifts them
  Strings buildable;   ///< packages that are taken as source
  Strings left_out;    ///< packages that the solver is to ignore
  Strings provided{};  ///< the same, because a base has them and no index does
  bool may_build_anything = false;
  Strings not_isolated;  ///< packages whose build scripts see the packages of `interpreter`; `:all:` for
                         ///< every one
  Environ build_env;
  Strings build_constraints;
  Strings build_imports;  ///< packages that build scripts import without asking for them
  std::optional<Date> as_of;
  std::map<std::string, std::optional<Date>> dates;  ///< by package, in place of `as_of`
  std::vector<FixedMetadata> metadata;
  Indexes indexes;
  std::map<std::string, Strings> hashes;  ///< as in the manifest
  Strings
      public_names;  ///< the libraries and GPU packages of the tables, whose names on PyPI are their makers'
  Packages preferred;  ///< versions to keep where they still fit
  Version python;
  Platform platform;
  fs::path interpreter;  ///< any Python will do, unless something is built
  bool without_dependencies = false;
  Strings refreshed{};  ///< packages whose metadata uv is not to take from its cache
  bool lowest = false;  ///< take the lowest version of what is asked for by name

  bool operator==(const PipProblem&) const = default;
};

struct UvRun {
  ProcessResult finished;
  std::vector<PylockEntry> entries;
};

UvRun run_uv(const Clients& clients, const PipProblem& problem, bool only_from_cache = false);
/// The problem of finding files for these requirements alone, for the same Python and in the same places.
PipProblem about_only(PipProblem problem, const Strings& requirements);
/// The address of the index that has supplied each of a solution's packages, by its name.
StringMap places_of(const Clients& clients, const PipProblem& problem,
                    const std::vector<PylockEntry>& entries);

/// What stands for the hash of a mirror's file, until that file is chosen.
std::string placeholder_for(const std::string& file_name);
/// The package among the preferred ones that has a file of this name, or null.
const Package* locked_with_file(const PipProblem& problem, const std::string& file_name);
/// The text of a uv.toml that gives uv this metadata.
std::string format_metadata(const std::vector<FixedMetadata>& metadata);

}  // namespace envforge
