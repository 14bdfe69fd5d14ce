#include "commands/packages.h"

#include <fmt/format.h>

#include "generation/contents.h"
#include "generation/environment.h"
#include "lab/result.h"
#include "manifest/manifest.h"
#include "manifest/python_version.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

manifest::Requirement requirement_to_find(const std::string& text) {
  const std::optional<manifest::Requirement> requirement = manifest::parse_requirement(text);
  if (!requirement || requirement->name.empty() || !requirement->location.empty() ||
      !requirement->marker.empty())
    throw bad_input(fmt::format("`{}` is not a package with versions", text),
                    "write it as in \"requests<2.31\", with the quotes");
  return *requirement;
}

std::vector<FoundPackage> packages_of(Workspace& workspace, const Environment& environment) {
  const Generation current = environment.require_current();
  const std::size_t count = stored_stacks(workspace, current).size();
  std::map<InstalledPackage, std::vector<std::size_t>> all;
  for (std::size_t i = 0; i < count; ++i) {
    for (const InstalledPackage& package : installed_packages(current.stack(i)))
      all[package].push_back(i + 1);
  }
  std::vector<FoundPackage> found;
  found.reserve(all.size());
  for (const auto& [package, stacks] : all)
    found.push_back({"", environment.name(), package, count > 1 ? stacks : std::vector<std::size_t>()});
  return found;
}

void add_results(const Strings& files, Reporter& reporter, FoundPackages& found) {
  std::vector<lab::Result> results = lab::read_results(files);
  lab::name_apart(results);
  for (const lab::Result& result : results) {
    if (result.packages) {
      for (const InstalledPackage& package : *result.packages)
        found.packages.push_back({result.host, result.environment, package});
      continue;
    }
    found.unread.push_back(result.host);
    reporter.warn(fmt::format("the packages of {} are not known: {}", result.host,
                              result.cause.empty()
                                  ? "its result lists none, so check an environment there with this envforge"
                                  : result.cause));
  }
}

}  // namespace

FoundPackages find_packages(Workspace& workspace, const Strings& places, const Strings& requirements) {
  manifest::Requirements wanted;
  for (const std::string& text : requirements) wanted.push_back(requirement_to_find(text));
  const Strings known =
      workspace.has_home() || places.empty() ? Environment::names(workspace.home()) : Strings();
  FoundPackages found;
  Strings files;
  for (const std::string& place : places.empty() ? known : places) {
    if (!has(known, place) &&
        (present(place) || !manifest::is_valid_name(place) || place.ends_with(".json"))) {
      files.push_back(place);
      continue;
    }
    try {
      std::ranges::move(packages_of(workspace, Environment(workspace.home(), place)),
                        std::back_inserter(found.packages));
    } catch (const Error& error) {
      // One unreadable environment must not hide the others.
      if (!places.empty()) throw;
      found.unread.push_back(place);
      workspace.frontend().warn(
          fmt::format("the packages of {} are not known: {}; {}", place, error.what(), error.fix()));
    }
  }
  add_results(files, workspace.frontend(), found);
  std::erase_if(found.packages, [&](const FoundPackage& each) {
    return !wanted.empty() && std::ranges::none_of(wanted, [&](const manifest::Requirement& requirement) {
      return requirement.name == manifest::package_name(each.package.name) &&
             manifest::is_met_by(requirement, each.package.version);
    });
  });
  return found;
}

}  // namespace envforge
