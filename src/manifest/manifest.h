#pragma once

#include <functional>
#include <map>

#include "manifest/steps.h"
#include "manifest/tasks.h"
#include "model/library.h"
#include "model/platform.h"
#include "util/date.h"
#include "util/readers.h"
#include "util/version.h"

namespace envforge::manifest {

/// Where CUDA's libraries come from.
enum class Source { automatic, conda_forge, wheels, nvidia };

std::string_view name_of(Source source);
std::optional<Source> parse_source(std::string_view text);

/// A framework that a manifest asks for.
struct Framework {
  std::string id;
  VersionSpec version{};
};

/// The GPUs that a row is for. A GPU matches if it has one of the names or lies in one of the ranges.
struct GpuSelection {
  Strings names;  ///< of models or architectures, in lower case
  std::vector<VersionSpec> capabilities;

  [[nodiscard]] bool any() const { return names.empty() && capabilities.empty(); }
  [[nodiscard]] Strings texts() const;
};

/// What one row of a manifest asks for. The planner chooses whatever is left open.
/// What the folders under `pip` say that they need. Like hashes, this only judges a lock.
struct FolderNeeds {
  std::string digest{};  ///< it is empty if there is no such folder, or if they have not been read
  Strings names{};       ///< the packages that they are known to need on every system
};

struct Request {
  std::string framework;           ///< a library's id, or empty for CUDA alone
  bool without_framework = false;  ///< the manifest says `none`, so no package implies one
  VersionSpec framework_version;
  std::vector<Framework> further_frameworks;  ///< those after the first
  VersionSpec python;
  bool python_named = false;

  VersionSpec cuda;
  bool without_cuda = false;
  bool cuda_named = false;
  VersionSpec cudnn;
  bool without_cudnn = false;
  VersionSpec driver;
  GpuSelection gpu;
  Source source = Source::automatic;
  Strings components;
  bool toolchain = false;
  bool allow_jit = false;
  bool allow_forward_compat = false;
  Strings pip;
  Strings editable_repositories;  ///< the addresses of the git repositories under `pip` that have `-e`
  Strings python_path;            ///< folders of the project in which Python looks last
  Strings conda;
  Strings overrides;    ///< each replaces whatever is asked of its package
  Strings constraints;  ///< each limits its package, if something installs that
  std::optional<Date> as_of;
  /// Versions to take where they fit, by a library's id, `python` or `cuda`. An empty one for CUDA stands for
  /// `none`.
  std::map<std::string, Version> preferred;
  Strings indexes;
  StringMap index_of;  ///< the packages that are bound to one index, each with its address
  Strings find_links;
  bool without_pypi = false;
  Strings from_pypi;  ///< names that may come from PyPI although another place has them; one may end in `*`
  /// The files that a package may have, as SHA-256, by NAME==VERSION or NAME. They only judge a lock, and so
  /// are no part of any digest.
  std::map<std::string, Strings> hashes;
  /// How to build a package, by its name or its place. Each is VARIABLE=VALUE, or `-C SETTING=VALUE`.
  std::map<std::string, Strings> build_switches;
  FolderNeeds folders;
  Strings channels;
  Strings later_channels;  ///< those of `channels` that are written after conda-forge
  std::map<std::string, std::string> env;

  /// plan::with_implied then decides `without_cuda`.
  [[nodiscard]] bool has_cuda_only_if_needed() const {
    return !cuda_named && preferred.contains("cuda") && preferred.at("cuda").empty();
  }
  [[nodiscard]] bool wants_python() const {
    return python_named || without_cuda || has_cuda_only_if_needed() || !framework.empty() || !pip.empty() ||
           !conda.empty();
  }
  /// Whether Python packages may come from a place that the manifest has chosen.
  [[nodiscard]] bool names_indexes() const {
    return !indexes.empty() || !index_of.empty() || !find_links.empty();
  }
  /// The first framework, and then the further ones.
  [[nodiscard]] std::vector<Framework> frameworks() const;
  /// Adds a framework, or narrows its version if it is there already.
  void add_framework(const Framework& wanted);
  /// The versions allowed for one of the frameworks.
  [[nodiscard]] VersionSpec& version_of(const std::string& id);
  [[nodiscard]] bool has_framework(const std::string& id) const;
};

/// What a layer knows of the manifest that it is built on.
struct Base {
  std::string path;  ///< as it is written; it starts at the layer's folder
  /// These are set once the base has been merged into the layer's own keys.
  std::string name{};
  std::string manifest_digest{};
  std::string lock_digest{};
  Strings own_pip{};       ///< the items of `pip` that are the layer's
  bool has_steps = false;  ///< their results are in the installed base alone

  [[nodiscard]] bool is_merged() const { return !name.empty(); }
};

struct Manifest {
  std::string name;
  std::string notes;
  std::vector<Request>
      rows;  ///< each `matrix:` row merged with the top-level keys; with no `matrix:`, only those keys
  std::string text;           ///< the file as it was read
  std::vector<Step> steps{};  ///< sorted so that each comes after the steps that it needs
  bool has_requirement_files =
      false;  ///< it names files under `requirements`, which parse_manifest does not read
  std::vector<Platform> platforms{};  ///< it is locked for these, besides those of the hosts at hand
  Strings remarks{};                  ///< what was not carried from the files under `requirements`
  /// Locks of release 0.1.0 took all before an `@` in a URL's path for a password, and so left it out of the
  /// digest.
  bool has_digest_of_first_release = false;
  Strings merged_files{};      ///< those under `requirements`, and what they include
  StringMap asked_by_files{};  ///< what those ask of each key and each package
  Strings code{};              ///< where the project starts; like `optional`, it is no part of the digest
  Strings optional{};          ///< the items of `pip` that are taken out if they cannot be installed
  Readers readers{};           ///< those of its file, and of the files under `requirements`
  std::optional<Base> base{};
  Tasks tasks{};  ///< they are no part of the digest
};

/// The names that a manifest may use, which come from the matrix.
struct Vocabulary {
  const Libraries& libraries;
  Strings components;
  /// Returns advice if no model or architecture of GPU has this name.
  std::function<std::optional<std::string>(const std::string&)> hint_for_gpu;
};

Manifest parse_manifest(std::string_view bytes, const std::string& file, const Vocabulary& known);

/// Returns a hash that changes with the manifest's meaning, but not with comments, order, spelling or
/// encoding. Locks store it, so a key that is added later may count only when it is set.
std::string digest(const Manifest& manifest);

/// Throws unless a manifest may set the variable that is this entry's key.
void require_variable_name(const yaml::Node& variable);

/// The file among a manifest's `code` that an example should run.
std::string likely_script(Strings code);

/// Names are restricted because they become folder names and appear in shell prompts.
bool is_valid_name(std::string_view name);
/// Turns any text into a valid name that resembles it.
std::string name_from(std::string text);
constexpr std::string_view name_rule =
    "use up to 64 letters, digits, `.`, `_` and `-`, starting with a letter or digit";

}  // namespace envforge::manifest
