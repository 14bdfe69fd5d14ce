#include "project/dependencies.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "manifest/location.h"
#include "util/encoding.h"

namespace envforge::project {

namespace {

/// Corrects slips whose meaning is certain: quotes around a version, a single `=`, and pip's older forms of
/// git URLs.
std::string corrected(std::string text) {
  RE2::Replace(&text, R"re(^([^;@]*[<>=]) *["']([0-9][^"' ]*)["'])re", R"(\1\2)");
  RE2::Replace(&text, R"re(^([\w.\[\],-]+)=([0-9][\w.*+]*)$)re", R"(\1==\2)");
  RE2::Replace(&text, R"re((^|[ @])git://)re", R"(\1git+git://)");
  RE2::Replace(&text, R"re(git\+git@([\w.-]+):)re", R"(git+ssh://git@\1/)");
  return text;
}

/// envforge expands no variables in URLs, so ${USER}:${TOKEN}@ is taken out. ~/.netrc can supply those.
bool remove_variable_credentials(std::string& text) {
  return RE2::Replace(&text, R"(://[^/ ]*\$[^/ ]*@)", "://");
}

/// Absent if it is a folder that does not exist.
std::optional<std::string> absolute_address(const std::string& address, const fs::path& folder) {
  if (contains(address, "://")) return address;
  const fs::path path = real_path(folder / address);
  return present(path) ? std::optional(path.string()) : std::nullopt;
}

void add_address(Dependencies& found, Strings& list, std::string address, const fs::path& folder) {
  if (remove_variable_credentials(address))
    found.leave("the credentials for " + address, "variables are not expanded; put them in ~/.netrc");
  const std::string server = contains(address, "://") ? split(address, '/').at(2) : "";
  const std::string path = server.empty() ? "" : address.substr(address.find(server) + server.size());
  if (RE2::FullMatch(server, found.names["default_index"].text())) return;
  if (RE2::FullMatch(path, found.names["framework_indexes"].text())) {
    if (const std::string cuda = manifest::cuda_named_by(replace_all(path, "/cu", "+cu")); !cuda.empty())
      found.index_cuda = cuda;
    return found.leave(address, contains(path, "nightly")
                                    ? "envforge plans releases, not nightly builds"
                                    : "envforge chooses the framework's build and its index itself");
  }
  const auto absolute =
      manifest::is_index_address(address) ? absolute_address(address, folder) : std::nullopt;
  if (!absolute) return found.leave(address, "it is neither an http(s) URL nor a folder that exists");
  if (!has(list, *absolute)) list.push_back(*absolute);
}

}  // namespace

void Dependencies::leave(std::string_view what, std::string_view why) {
  std::string shown = redact(what);
  if (shown.size() > 200) shown = shown.substr(0, 200) + "...";
  if (const std::string line = fmt::format("{}: {}", shown, why); left.size() > 1000 || !has(left, line))
    left.push_back(line);
}

std::optional<manifest::Requirement> Dependencies::read_requirement(std::string text,
                                                                    const fs::path& folder) {
  if (remove_variable_credentials(text))
    leave("the credentials for " + text, "variables are not expanded; put them in ~/.netrc");
  auto requirement = manifest::parse_requirement(corrected(text));
  if (!requirement) leave(text, "it is not a requirement that pip would take");
  if (!requirement || requirement->location.empty()) return requirement;

  const manifest::Location location =
      manifest::parse_location(requirement->location).value_or(manifest::Location());
  if (location.kind != manifest::Location::Kind::path) {
    if (std::exchange(requirement->editable, false))
      leave("-e of " + requirement->location, "it is installed, but only a folder can be editable");
    return requirement;
  }
  const fs::path path = real_path(folder / location.address);
  const bool is_package = is_folder(path) ? present(path / "pyproject.toml") || present(path / "setup.py")
                                          : is_file(path) && manifest::is_archive_name(path.string());
  if (is_package && manifest::parse_location(path.string())) {
    requirement->location = path;
    return requirement;
  }
  // pip freeze writes a path on the build machine for whatever conda installed.
  if (!requirement->name.empty() && !requirement->editable && contains(text, "file:")) {
    leave(text, "it is carried by name alone, because its file is on another machine");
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
  if (!requirement || !requirement->location.empty())
    return leave(text, "a constraint must be a name with versions");
  requirement->extras.clear();
  constraints.push_back(*requirement);
}

void Dependencies::add_conda(std::string spec, const fs::path& folder) {
  if (const auto mark = spec.find("::"); mark != std::string::npos) {
    add_channel(spec.substr(0, mark), folder);
    spec.erase(0, mark + 2);
  }
  if (!manifest::is_conda_spec(spec)) return leave(spec, "it is not a conda package's name and version");
  conda.push_back(lower(spec));
}

void Dependencies::add_channel(const std::string& channel, const fs::path& folder) {
  const Strings parts = words(lower(channel), "/");
  const bool is_name = !contains(channel, "://") && !manifest::is_channel_folder(channel);
  if (parts.empty() || has({"conda-forge", "nodefaults"}, parts[0]) ||
      (!is_name && parts.back() == "conda-forge"))
    return;
  if (is_name ? names.listed("replaced_channels", parts[0])
              : contains(channel, "://") &&
                    (names.listed("replaced_channels", parts.back()) || has(parts, "pkgs"))) {
    if (parts.back().starts_with("cuda-"))
      index_cuda = Version::leading(parts.back().substr(5)).first(2).text();
    return leave("the channel " + channel, "conda-forge and PyPI take its place");
  }
  const auto address = is_name ? channel : absolute_address(channel, folder);
  if (!manifest::is_channel(channel) || !address)
    return leave("the channel " + channel, "it is not a name, a URL or a folder that exists");
  if (!has(channels, *address)) channels.push_back(*address);
}

void Dependencies::add_index(const std::string& address, const fs::path& folder) {
  add_address(*this, indexes, address, folder);
}

void Dependencies::add_find_links(const std::string& address, const fs::path& folder) {
  add_address(*this, find_links, address, folder);
}

void Dependencies::add_variable(const std::string& variable, const std::string& value) {
  if (has({"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"}, variable)) {
    for (const std::string& address : words(value)) add_index(address, "/");
  } else if ((variable.ends_with("PATH") && variable != "CUDA_CACHE_PATH") ||
             variable.starts_with("CUDA_HOME") || variable == "VIRTUAL_ENV" ||
             contains(lower(variable), "envforge") || contains(value, "xla_gpu_cuda_data_dir")) {
    leave(variable, "envforge sets the paths itself; add it to `env` if the project reads it");
  } else if (!made_of(variable, "_") || is_digit(variable[0]) ||
             value.find_first_of("$`%") != std::string::npos || contains(value, "\ufffd")) {
    leave(variable + "=" + value, "only literal UTF-8 values can be carried");
  } else if (names.listed("installer_variables", variable) || redact(value) != value) {
    leave(variable, "it is for building the image or for an installer, or it holds a password");
  } else {
    variables[variable] = value;
  }
}

std::optional<std::string> read_included(const fs::path& file, Dependencies& found) {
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
