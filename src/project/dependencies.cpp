#include "project/dependencies.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "manifest/location.h"
#include "project/addresses.h"
#include "util/encoding.h"
#include "util/hash.h"
#include "util/secrets.h"
#include "util/url.h"

namespace envforge::project {

namespace {

/// Corrects slips whose meaning is certain: quotes around a version, a single `=`, and pip's older forms of
/// git URLs.
std::string corrected(std::string text) {
  RE2::Replace(&text, R"re(^([^;@]*[<>=]) *["']([0-9][^"' ]*)["'])re", R"(\1\2)");
  RE2::Replace(&text, R"re(^([\w.\[\],-]+)=([0-9][\w.*+]*)$)re", R"(\1==\2)");
  // Older releases of pip took >=1.0.* for >=1.0.
  if (!has_scheme(text)) RE2::GlobalReplace(&text, R"re(([<>]=? *[0-9][0-9.]*?)\.?\*)re", R"(\1)");
  RE2::Replace(&text, R"re((^|[ @])git://)re", R"(\1git+git://)");
  RE2::Replace(&text, R"re(git\+git@([\w.-]+):)re", R"(git+ssh://git@\1/)");
  return text;
}

}  // namespace

void Dependencies::leave(std::string_view what, std::string_view why) {
  std::string shown = hide_secrets(redact(what));
  if (shown.size() > 200) shown = shown.substr(0, 200) + "...";
  if (const std::string line = fmt::format("{}: {}", shown, why); left.size() > 1000 || !has(left, line))
    left.push_back(line);
}

std::optional<manifest::Requirement> Dependencies::read_requirement(std::string text,
                                                                    const fs::path& folder) {
  text = without_variable_credentials(text, *this);
  auto requirement = manifest::parse_requirement(corrected(text));
  if (!requirement) leave(text, "it is not a requirement that pip would take");
  if (!requirement) return std::nullopt;
  const std::string fault = manifest::may_name_a_file(text) && is_file(folder / text)
                                ? "it is a file; include it with -r"
                                : manifest::fault_in_versions(requirement->versions);
  if (!fault.empty()) leave(text, fault);
  if (!fault.empty() || requirement->location.empty()) return fault.empty() ? requirement : std::nullopt;

  const manifest::Location location =
      manifest::parse_location(requirement->location).value_or(manifest::Location());
  if (location.kind != manifest::Location::Kind::path) {
    if (location.kind != manifest::Location::Kind::git && std::exchange(requirement->editable, false))
      leave("-e of " + requirement->location,
            "it is installed, but only a folder or a git repository can be editable");
    return requirement;
  }
  const fs::path path = real_path(folder / location.address);
  const bool is_package = is_folder(path) ? present(path / "pyproject.toml") || present(path / "setup.py")
                                          : is_file(path) && manifest::is_archive_name(path.string());
  if (is_package && manifest::parse_location(path.string())) {
    requirement->location = path;
    if (!location.hash.empty()) add_hashes(*requirement, {replace_all(location.hash, "=", ":")});
    return requirement;
  }
  // pip freeze writes a path on the build machine for whatever conda installed.
  if (!requirement->name.empty() && !requirement->editable && contains(text, "file:")) {
    leave(text, "only its name is imported, because its file is on another machine");
    requirement->location.clear();
    return requirement;
  }
  leave(text, is_folder(path) ? "that folder has no pyproject.toml or setup.py; if it is a git submodule, "
                                "fetch it and import again"
                              : "there is no such package folder or archive");
  return std::nullopt;
}

void Dependencies::add_requirement(const std::string& text, const fs::path& folder) {
  if (auto requirement = read_requirement(text, folder)) pip.push_back(std::move(*requirement));
}

void Dependencies::add_constraint(const std::string& text) {
  auto requirement = manifest::parse_requirement(corrected(text));
  if (!requirement || !requirement->location.empty() ||
      !manifest::fault_in_versions(requirement->versions).empty())
    return leave(text, "a constraint must be a name with versions");
  requirement->extras.clear();
  constraints.push_back(*requirement);
}

void Dependencies::add_hashes(const manifest::Requirement& requirement, const Strings& written) {
  std::string package = requirement.name;
  // An archive's name is the package's, then a dash, and then its version.
  if (package.empty() && RE2::PartialMatch(requirement.location, R"(([^/]+?)-[0-9][^/]*$)", &package))
    package = manifest::package_name(package);
  const std::string version = requirement.exact_version();
  Strings usable;
  for (const std::string& hash : written) {
    if (lower(hash).starts_with("sha256:") && is_sha256(lower(hash).substr(7)))
      usable.push_back(lower(hash).substr(7));
  }
  if (usable.empty() &&
      std::ranges::any_of(written, [](const std::string& hash) { return lower(hash).starts_with("sha256"); }))
    throw bad_input(fmt::format("the hash of {} is damaged: {}", redact(requirement.text()), written[0]),
                    "write sha256: and then its 64 digits");
  if (written.empty()) return;
  if (usable.empty() || package.empty())
    return leave("the hash of " + requirement.text(),
                 "envforge can check only SHA-256, and only for a package that has a name");
  Strings& known = hashes[version.empty() ? package : package + "==" + version];
  std::ranges::copy_if(usable, std::back_inserter(known),
                       [&](const std::string& hash) { return !has(known, hash); });
}

void Dependencies::add_variable(const std::string& variable, const std::string& value) {
  if (has({"PIP_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX"}, variable)) {
    replace_pypi(value, "/", true);
  } else if (has({"PIP_EXTRA_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_INDEX"}, variable)) {
    for (const std::string& address : words(value)) add_index(address, "/");
  } else if (has({"PIP_FIND_LINKS", "UV_FIND_LINKS"}, variable)) {
    for (const std::string& address : words(value, " ,")) add_find_links(address, "/");
  } else if ((variable.ends_with("PATH") && variable != "CUDA_CACHE_PATH") ||
             variable.starts_with("CUDA_HOME") || variable == "VIRTUAL_ENV" ||
             contains(lower(variable), "envforge") || contains(value, "xla_gpu_cuda_data_dir")) {
    leave(variable, "envforge sets the paths itself; add it to `env` if the project reads it");
  } else if (!made_of(variable, "_") || is_digit(variable[0]) ||
             value.find_first_of("$`%") != std::string::npos || contains(value, "\ufffd")) {
    leave(variable + "=" + value, "only plain UTF-8 values can be imported");
  } else if (names.listed("installer_variables", variable) || redact(value) != value) {
    leave(variable, "it is for building the image or for an installer, or it holds a password");
  } else {
    variables[variable] = value;
  }
}

void Dependencies::leave_secret_variables(const Strings& known) {
  std::erase_if(variables, [&](const auto& variable) {
    const auto is_in_value = [&](const std::string& secret) { return contains(variable.second, secret); };
    if (!is_secret(variable.first, variable.second) && std::ranges::none_of(known, is_in_value)) return false;
    leave("the variable " + variable.first + ", which holds a secret", "set it where the program runs");
    return true;
  });
}

std::optional<std::string> read_included(const fs::path& file, Dependencies& found) {
  found.included.push_back(file);
  try {
    if (is_file(file))
      return decode_foreign_text(read_input(file, "included file", 16U << 20U), file.string());
    found.leave(file.lexically_normal().string(), "this included file is missing");
  } catch (const Error& error) {
    found.leave(file.string(), error.what());
  }
  return std::nullopt;
}

}  // namespace envforge::project
