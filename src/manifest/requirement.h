// Python requirements and conda specs, as far as envforge must understand them. uv and micromamba solve them.
#pragma once

#include <optional>

#include "util/text.h"
#include "util/version.h"

namespace envforge::manifest {

/// A requirement as PEP 508 defines it, or one of pip's further forms: `-e FOLDER`, a path or a URL alone.
struct Requirement {
  std::string name{};  ///< in the index's normal form; empty if only a location is given
  Strings extras{};
  std::string versions{};  ///< such as >=1.20,<2
  std::string location{};  ///< as it was written; parse_location reads it
  bool editable = false;
  std::string marker{};

  [[nodiscard]] std::string text() const;
  /// The version after `==`, if that is all that is asked for. Otherwise it is empty.
  [[nodiscard]] std::string exact_version() const;
  /// `versions` as the planner understands them: numbers only, without endings such as rc1 or +cu118.
  [[nodiscard]] VersionSpec spec() const;
  bool operator==(const Requirement&) const = default;
};
using Requirements = std::vector<Requirement>;

std::optional<Requirement> parse_requirement(std::string_view text);
/// Parses the items of a manifest's list, which have been checked already.
Requirements parse_requirements(const Strings& items);
Strings texts_of(const Requirements& requirements);

/// Whether a framework's extra only chooses its CUDA, as cuda12 and and-cuda do.
bool is_cuda_extra(const std::string& extra);
/// Whether the requirement says that it wants a build for the CPU: by its name, by an extra, or by +cpu.
bool asks_for_cpu(const Requirement& requirement);
/// The CUDA version in a text with a build such as +cu118 or an extra such as [cuda12]. It is empty if there
/// is none.
std::string cuda_named_by(std::string_view text);

/// Says what PEP 440 forbids in these versions, or gives an empty text. parse_requirement() lets such slips
/// pass, as uv does in a package's own metadata.
std::string fault_in_versions(const std::string& versions);
/// Whether a requirement is a bare name that ends as a file of requirements does, such as packages.txt. Some
/// packages have such names, so only a file of that name shows it to be a mistake.
bool may_name_a_file(std::string_view item);

/// A name with an optional version and build. CHANNEL:: may come before it.
bool is_conda_spec(std::string_view text);
/// What comes before `::` in a conda spec, or an empty text.
std::string conda_channel(std::string_view spec);
/// The rest of a conda spec.
std::string_view without_channel(std::string_view spec);
/// The name that a requirement starts with, in the index's normal form: `Typing_Extensions<4` gives
/// typing-extensions.
std::string package_name(std::string_view requirement);
/// The name that a conda spec starts with.
std::string conda_name(std::string_view spec);

}  // namespace envforge::manifest
