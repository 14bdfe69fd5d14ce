#include "manifest/hashes.h"

#include <fmt/format.h>

#include "manifest/location.h"
#include "manifest/python_version.h"
#include "manifest/requirement.h"

namespace envforge::manifest {
namespace {

std::string own_hash(const Package& package) {
  return std::visit(
      [](const auto& origin) {
        if constexpr (requires { origin.sha256; }) return origin.sha256;
        return std::string();
      },
      package.origin);
}

bool is_at(const Package& package, const Location& location) {
  const auto* remote = std::get_if<UrlFile>(&package.origin);
  const auto* local = std::get_if<LocalPath>(&package.origin);
  return (remote != nullptr && remote->url == redact(location.address)) ||
         (local != nullptr && local->path == location.address);
}

std::string fault_of(const Package& package, const Strings& allowed) {
  if (allowed.empty() || has(allowed, own_hash(package))) return {};
  if (own_hash(package).empty())
    return fmt::format("{} is given a hash, but it is a folder or a repository, which has none",
                       package.name);
  return fmt::format("the file of {} {} has the SHA-256 hash {}, and not {}{}", package.name, package.version,
                     own_hash(package), allowed[0],
                     allowed.size() > 1 ? " or any other that is given for it" : "");
}

}  // namespace

Strings hashes_for(const std::map<std::string, Strings>& hashes, const std::string& name,
                   const std::string& version) {
  Strings found;
  for (auto entry = hashes.lower_bound(name); entry != hashes.end() && entry->first.starts_with(name);
       ++entry) {
    const Requirement pin = parse_requirement(entry->first).value_or(Requirement());
    if (pin.name == name && is_met_by(pin, version)) append(found, entry->second);
  }
  return found;
}

std::string find_wrong_hash(const Request& request, const Packages& packages) {
  for (const Package& package : packages) {
    // The stack decides which build of a framework is taken, and the hashes of PyPI's build cannot fit
    // another.
    const bool is_other_build = package.is_from(Registry::library_index) && contains(package.version, "+") &&
                                !request.hashes.contains(package.name + "==" + package.version);
    if (!package.is_python() || is_other_build) continue;
    if (std::string fault = fault_of(package, hashes_for(request.hashes, package.name, package.version));
        !fault.empty())
      return fault;
  }
  for (const Requirement& requirement : parse_requirements(request.pip)) {
    const Location location = parse_location(requirement.location).value_or(Location());
    if (location.hash.empty()) continue;
    if (!location.hash.starts_with("sha256="))
      return fmt::format("{} has a hash of another kind than SHA-256, which envforge cannot check",
                         redact(requirement.location));
    for (const Package& package : packages) {
      if (std::string fault = is_at(package, location) ? fault_of(package, {location.hash.substr(7)}) : "";
          !fault.empty())
        return fault;
    }
  }
  return {};
}

}  // namespace envforge::manifest
