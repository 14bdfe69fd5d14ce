#include "project/addresses.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "manifest/location.h"
#include "util/url.h"

namespace envforge::project {
namespace {

/// Absent if it is a folder that does not exist.
std::optional<std::string> absolute_address(const std::string& address, const fs::path& folder) {
  if (has_scheme(address)) return address;
  const fs::path path = real_path(folder / address);
  return present(path) ? std::optional(path.string()) : std::nullopt;
}

/// The result is empty for PyPI and for a framework's index, which envforge has already.
std::string read_address(Dependencies& found, std::string address, const fs::path& folder) {
  // uv lets a name and `=` come first.
  RE2::Replace(&address, R"(^[\w-]+=(\w+://))", R"(\1)");
  address = without_variable_credentials(address, found);
  if (found.is_pypi(address)) return {};
  if (found.is_framework_index(address)) {
    if (const std::string cuda =
            manifest::cuda_named_by(replace_all(address.substr(address.find("/whl") + 1), "/cu", "+cu"));
        !cuda.empty())
      found.index_cuda = cuda;
    found.leave(address, contains(address, "nightly")
                             ? "envforge plans releases, not nightly builds"
                             : "envforge chooses the framework's build and its index itself");
    return {};
  }
  const auto absolute =
      manifest::is_index_address(address) ? absolute_address(address, folder) : std::nullopt;
  // If it were left out, PyPI would be asked for its packages.
  if (!absolute)
    throw UnusablePlace(bad_input(
        fmt::format(
            "the project takes packages from `{}`, which is neither an http(s) URL nor a folder that exists",
            redact(address)),
        "make that folder, or write the address out in the project's file; if you do not need it, take it "
        "out there"));

  return *absolute;
}

/// The result is conda-forge for the channels whose place that takes, and is empty for one that cannot be
/// used.
std::string read_channel(Dependencies& found, const std::string& written, const fs::path& folder) {
  const std::string channel = without_variable_credentials(written, found);
  const Strings parts = words(lower(channel), "/");
  const bool is_name = !has_scheme(channel) && !manifest::is_channel_folder(channel);
  if (parts.empty() || has({"conda-forge", "nodefaults"}, parts[0]) ||
      (!is_name && parts.back() == "conda-forge"))
    return "conda-forge";
  const std::string last =
      parts.size() > 1 && parts[parts.size() - 2] == "pkgs" ? "pkgs/" + parts.back() : parts.back();
  if (found.names.listed("replaced_channels", is_name ? parts[0] : last) &&
      !manifest::is_channel_folder(channel)) {
    if (parts.back().starts_with("cuda-"))
      found.index_cuda = Version::leading(parts.back().substr(5)).first(2).text();
    found.leave("the channel " + channel, "envforge uses conda-forge and PyPI instead");
    return "conda-forge";
  }
  const auto address = is_name ? channel : absolute_address(channel, folder);
  if (!manifest::is_channel(channel) || !address)
    throw UnusablePlace(
        bad_input(fmt::format("the project takes packages from the channel `{}`, which is not a name, a "
                              "URL or a folder that exists",
                              redact(channel)),
                  "correct it in the project's file; if you do not need it, take it out there"));

  return *address;
}

/// Rewrites numpy[version=">=1.20", channel=lab] as lab::numpy >=1.20.
std::string without_brackets(const std::string& spec) {
  std::string plain;
  std::string inside;
  if (!RE2::FullMatch(spec, R"((.*?) *\[(.*)\])", &plain, &inside)) return spec;
  const auto value = [&](const std::string& key) {
    std::string quoted;
    std::string bare;
    RE2::PartialMatch(inside, R"(\b)" + key + R"re( *= *(?:["']([^"']*)["']|([^, ]+)))re", &quoted, &bare);
    return quoted + bare;
  };
  if (!value("channel").empty()) plain = value("channel") + "::" + plain;
  if (value("version").empty()) return plain;
  return plain + (is_digit(value("version")[0]) ? "==" : "") + value("version");
}

}  // namespace

std::string without_variable_credentials(std::string text, Dependencies& found) {
  if (RE2::Replace(&text, R"(://[^/ ]*\$[^/ ]*@)", "://"))
    found.leave("the credentials for " + text, "variables are not expanded; put them in ~/.netrc");
  return text;
}

bool Dependencies::is_pypi(const std::string& address) const {
  return RE2::FullMatch(redact(address), "https?://(?:" + names["default_index"].text() + ")(/.*)?");
}

bool Dependencies::is_framework_index(const std::string& address) const {
  // One with a password is somebody's own.
  return redact(address) == address &&
         RE2::FullMatch(address, "https?://(?:" + names["framework_indexes"].text() + ")");
}

void Dependencies::add_index(const std::string& address, const fs::path& folder) {
  if (is_pypi(address)) places.name_pypi();
  if (const std::string own = read_address(*this, address, folder); !own.empty()) places.add_index(own);
}

void Dependencies::add_find_links(const std::string& address, const fs::path& folder) {
  const std::string own = read_address(*this, address, folder);
  if (!own.empty()) places.add_find_links(own);
  if (own.empty()) places.name_pypi();
}

void Dependencies::replace_pypi(const std::string& address, const fs::path& folder, bool lasts) {
  const std::string own = read_address(*this, address, folder);
  own.empty() ? places.name_pypi() : places.replace_pypi(own, lasts);
}

void Dependencies::bind(const std::string& package, const std::string& address, const fs::path& folder) {
  const std::string own = read_address(*this, address, folder);
  if (!own.empty() || is_pypi(address)) places.bind(manifest::package_name(package), own);
}

void Dependencies::add_channel(const std::string& channel, const fs::path& folder) {
  const std::string own = read_channel(*this, channel, folder);
  // Only conda-forge itself says where the project's other channels stand beside it.
  if (!has(channels, own) && (own != "conda-forge" || contains(lower(channel), own))) channels.push_back(own);
}

void Dependencies::add_conda(std::string spec, const fs::path& folder) {
  spec = without_brackets(spec);
  const std::string plain = lower(manifest::without_channel(spec));
  const std::string channel =
      contains(spec, "::") ? read_channel(*this, manifest::conda_channel(spec), folder) + "::" : "";
  if (!manifest::is_conda_spec(plain) || (manifest::may_name_a_file(plain) && is_file(folder / plain)))
    return leave(spec, "it is not a conda package's name and version");
  conda.push_back(channel + plain);
}

void Dependencies::leave_credentials() {
  Strings changed = places.remove_credentials();
  const auto clean = [&](std::string& text) {
    if (redact(text) != text) changed.push_back(text = redact(text));
  };
  for (Strings* list : {&channels, &conda}) std::ranges::for_each(*list, clean);
  for (manifest::Requirement& requirement : pip) clean(requirement.location);
  for (const std::string& address : changed)
    leave("the credentials for " + address, "a manifest is often shared; put them in ~/.netrc");
}

}  // namespace envforge::project
