#include "project/conda_specs.h"

#include <re2/re2.h>

#include <functional>

#include "code/tables.h"
#include "util/url.h"

namespace envforge::project {

namespace {

using Strength = Draft::Wish::Strength;

struct CondaSpec {
  std::string name;      ///< in PyPI's normal form
  std::string versions;  ///< as pip writes them
  std::string build;
  std::string
      without_build;  ///< the spec for conda-forge, which has other builds than the channel that it came from
  std::string channel{};  ///< what came before `::`

  [[nodiscard]] bool is_bound() const { return !channel.empty() && channel != "conda-forge"; }
};

/// conda writes name=1.2, name=1.2.3=build, "name 1.2 build" and name>=1.2.
CondaSpec parse_spec(const std::string& text, Strings& left) {
  const std::string name = manifest::conda_name(text);
  CondaSpec spec{name.starts_with('_') ? name : manifest::package_name(name), "", "", text};
  std::string rest(trim(text.substr(name.size())));
  if (contains(rest, "|")) {
    left.push_back(text + ": only the last alternative is imported");
    rest = rest.substr(rest.rfind('|') + 1);
    spec.without_build = name + (is_digit(rest[0]) ? "=" : "") + rest;
  }
  if (rest.find_first_of("<>!~") != std::string::npos) {
    RE2::GlobalReplace(&rest, "([<>=!~,]) +| +(,)", R"(\1\2)");
    RE2::GlobalReplace(&rest, R"(([<>]=?[0-9.]+?)\.?\*)", R"(\1)");
    spec.versions = words(rest).at(0);
  } else if (const Strings parts = words(rest, "= "); !parts.empty()) {
    std::string version = parts[0];
    const bool is_exact = !version.ends_with('*') && (parts.size() > 1 || rest.starts_with("==") ||
                                                      std::ranges::count(version, '.') > 1);
    version.erase(version.find_last_not_of(".*") + 1);
    if (!version.empty()) spec.versions = "==" + version + (is_exact ? "" : ".*");
    if (parts.size() > 1) spec.build = parts[1];
    spec.without_build = version.empty() ? name : name + "=" + parts[0];
  }
  return spec;
}

/// The value for a manifest's key, with at most `parts` numbers.
std::string key_value(const CondaSpec& spec, std::size_t parts) {
  if (spec.versions.starts_with("==")) return Version::leading(spec.versions.substr(2)).first(parts).text();
  return VersionSpec::parse(spec.versions) ? spec.versions : "";
}

/// An export has every package's exact build. Its patch releases are only what happened to be current.
bool lift_key(const CondaSpec& spec, const Dependencies& found, Draft& draft) {
  const bool is_export = !spec.build.empty();
  if (spec.name == "python") {
    const std::string version = key_value(spec, is_export ? 2 : 3);
    draft.wish("python", version.empty() ? "3" : version,
               version.empty() ? Strength::hint : Strength::explicit_version);
  } else if (spec.name == "cudnn") {
    draft.wish("cudnn", key_value(spec, is_export ? 2 : 4), Strength::explicit_version);
  } else if (spec.name == "nccl") {
    draft.nccl = true;
  } else if (found.names.listed("cuda", spec.name)) {
    draft.wish("cuda", key_value(spec, is_export || spec.name != "cudatoolkit" ? 2 : 3),
               Strength::explicit_version);
  } else if (!found.names.listed("nvcc", spec.name)) {
    return false;
  }
  draft.toolchain = draft.toolchain || found.names.listed("nvcc", spec.name);
  return true;
}

/// The package's name on PyPI, if it is to come from there. The name of one from the project's own channel
/// may be a stranger's there, so such a package moves only if it is a framework or is built for one.
std::string pypi_name(const CondaSpec& spec, const Dependencies& found, const Libraries& libraries,
                      const std::function<bool(const std::string&)>& is_on_pypi) {
  const Names& names = found.names;
  for (const Library& library : libraries.all()) {
    if (has(library.conda_packages, spec.name)) return library.packages.at(0);
  }
  std::string renamed = names["renamed"][spec.name].text();
  std::string name = renamed.empty() ? spec.name : renamed;
  if (libraries.in_package(name) != nullptr || libraries.needed_by(name) != nullptr) return name;
  const auto is_private = [](const std::string& channel) {
    return has_scheme(channel) || is_full_path(channel);
  };
  if (spec.is_bound() || (spec.channel.empty() && std::ranges::any_of(found.channels, is_private))) return {};
  if (!renamed.empty()) return renamed;
  const bool is_python = (spec.build.starts_with("py") &&
                          (!spec.channel.empty() || !found.has_own_channels()) && is_on_pypi(spec.name)) ||
                         names.listed("python", spec.name);
  return is_python || (spec.name == "setuptools" && spec.build.empty() && !spec.versions.empty()) ? spec.name
                                                                                                  : "";
}

}  // namespace

manifest::Requirements sort_conda_specs(const Dependencies& found, const Libraries& libraries, Draft& draft) {
  manifest::Requirements for_pip;
  Strings provided;
  Strings native;
  Strings unknown;
  std::optional<code::Tables> tables;
  const auto is_on_pypi = [&](const std::string& name) {
    return found.guesses_names || (tables ? *tables : tables.emplace()).has_package(name);
  };
  for (const std::string& text : found.conda) {
    CondaSpec spec = parse_spec(std::string(manifest::without_channel(text)), draft.left);
    spec.channel = manifest::conda_channel(text);
    if (lift_key(spec, found, draft)) continue;
    const std::string name = pypi_name(spec, found, libraries, is_on_pypi);
    const bool is_provided = found.names.listed("provided_by_conda", spec.name) ||
                             (spec.name == "setuptools" && (name.empty() || !spec.build.empty()));
    // PyPI's OpenCV has a fourth number.
    const auto requirement = manifest::parse_requirement(
        name + spec.versions +
        (name == "opencv-python" && spec.versions.starts_with("==") && !spec.versions.ends_with('*') ? ".*"
                                                                                                     : ""));
    if (spec.is_bound() && name.empty()) {
      draft.conda[spec.name] = text;
    } else if (is_provided) {
      provided.push_back(spec.name);
    } else if (!name.empty() && requirement) {
      for_pip.push_back(*requirement);
      std::string cuda;
      if (libraries.in_package(name) != nullptr &&
          RE2::PartialMatch(spec.build, R"(cuda([0-9]+\.[0-9]))", &cuda))
        draft.wish("cuda", cuda, Strength::build);
    } else if (spec.build.starts_with("py") && !found.has_own_channels()) {
      // An export is mostly what other packages have brought. From PyPI, they bring their own.
      unknown.push_back(spec.name);
      if (const auto pin = manifest::parse_requirement(spec.name + spec.versions);
          pin && !pin->versions.empty())
        draft.constraints.push_back(*pin);
    } else if (spec.build.empty() || spec.build.starts_with("py") ||
               found.names.listed("programs", spec.name)) {
      draft.conda[spec.name] =
          (found.has_own_channels() && !spec.channel.empty() ? "conda-forge::" : "") + spec.without_build;
    } else {
      native.push_back(spec.name);
    }
  }
  if (!provided.empty())
    draft.left.push_back(join(provided, ", ") +
                         ": these come with Python, the framework or CUDA, or are for another system");
  if (!unknown.empty())
    draft.left.push_back(join(unknown, ", ") +
                         ": PyPI may have other packages under these names, so they are installed only where "
                         "a package needs them; `envforge add --conda NAME` adds one");
  if (!native.empty())
    draft.left.push_back(
        join(native, ", ") +
        ": they are libraries that other packages brought; list any that you use under `conda`");
  return for_pip;
}

}  // namespace envforge::project
