#include "clients/locations.h"

#include <fmt/format.h>

#include "util/url.h"

namespace envforge {

Locations Locations::from(const Environ& env, std::string mirror, bool offline) {
  if (mirror.starts_with("file://")) mirror = on_windows ? as_location(mirror) : mirror.substr(7);
  if (!mirror.empty() && !fetch::is_url(mirror)) {
    if (has_scheme(mirror) || !is_folder(mirror)) {
      throw bad_input(fmt::format("the mirror {} is neither a folder nor an http(s) URL", redact(mirror)),
                      "check the address; `--mirror` overrides ENVFORGE_MIRROR");
    }
    mirror = real_path(mirror);
  }
  const std::string nvidia = value_of(env, "ENVFORGE_NVIDIA_URL");
  const site::Site site = site::Site::read(env);
  return {mirror, nvidia.empty() ? "https://developer.download.nvidia.com/compute" : nvidia, site,
          fetch::Options::from(env, site, offline)};
}

std::string Locations::usable(const std::string& written) const {
  if (!has_scheme(written)) return real_path(project / written);
  const auto own = std::ranges::find(addresses, written, redact);
  return own == addresses.end() ? written : *own;
}

std::string Locations::nvidia_location(std::string_view path) const {
  return mirror.empty() ? fetch::locate(nvidia, path) : fetch::locate(mirror, "nvidia/" + std::string(path));
}

fetch::ExpectedFile Locations::expected_file(const Package& package) const {
  std::string location = package.mirror_path();
  if (package.is_from(Registry::nvidia)) {
    location = nvidia_location(package.file().path);
  } else if (!mirror.empty()) {
    location = fetch::locate(mirror, location);
  }
  return {location, package.name + " " + package.version, package.size(), package.file().sha256,
          package.is_python() && !mirror.empty() ? fetch::locate(mirror, package.second_mirror_path()) : ""};
}

}  // namespace envforge
