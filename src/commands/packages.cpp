#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cleanup/ad_hoc.h"
#include "cli/options.h"
#include "cli/output/render.h"
#include "cli/user_environments.h"
#include "generation/contents.h"
#include "generation/environment.h"
#include "lab/result.h"
#include "manifest/manifest.h"
#include "manifest/python_version.h"
#include "model/package.h"
#include "workspace/served_hosts.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

struct FoundPackage {
  std::string host;  ///< empty in this home
  std::string environment;
  InstalledPackage package;
  std::vector<std::size_t> stacks{};  ///< the numbers of those that have it; empty if there is only one stack
  std::string user{};                 ///< the folder under --users that has it
};

struct FoundPackages {
  std::vector<FoundPackage> packages;
  Strings unread;  ///< the environments and the hosts of which nothing could be learnt
};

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
                                  ? "its result has no list of packages; run `envforge check NAME --json` "
                                    "there again, with this version of envforge"
                                  : result.cause));
  }
}

/// Each of `places` is an environment's name, a result of `check --json`, or a folder of results. With none,
/// every environment is searched. A package is found if it meets any of the `requirements`, or if there are
/// none.
FoundPackages find_packages(Workspace& workspace, const Strings& places, const Strings& users,
                            const Strings& requirements) {
  manifest::Requirements wanted;
  for (const std::string& text : requirements) wanted.push_back(requirement_to_find(text));
  const Strings known = workspace.has_home() || places.empty() ? listed_names(workspace.home()) : Strings();
  FoundPackages found;
  Strings files;
  for (const std::string& place : places.empty() ? known : places) {
    if (!has(known, place) &&
        (present(place) || !manifest::is_valid_name(place) || place.ends_with(".json"))) {
      if (has({".lock", ".yaml", ".yml"}, fs::path(place).extension().string()))
        throw bad_input(place + " is a manifest or a lock, and `packages` searches what is installed",
                        "name its environment; or search the output of `envforge export MANIFEST`, which "
                        "lists the locked packages");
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
  for (const std::string& place : users) {
    if (is_file(place)) {
      if (place.ends_with(".json")) files.push_back(place);
      continue;
    }
    append(found.unread, visit_user_environments(
                             workspace, place, [&](const fs::path& user, const Environment& environment) {
                               for (FoundPackage& package : packages_of(workspace, environment)) {
                                 package.user = user;
                                 found.packages.push_back(std::move(package));
                               }
                             }));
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

std::string format_found(const std::vector<FoundPackage>& packages) {
  const bool has_hosts = std::ranges::any_of(packages, [](const auto& each) { return !each.host.empty(); });
  const bool has_stacks =
      std::ranges::any_of(packages, [](const auto& each) { return !each.stacks.empty(); });
  std::vector<Strings> rows{{"HOST", "ENVIRONMENT", "PACKAGE", "VERSION", "SOURCE", "STACKS"}};
  for (const auto& [host, environment, package, stacks, user] : packages)
    rows.push_back({host.empty() ? "(here)" : host, user.empty() ? environment : user + ": " + environment,
                    package.name, package.version, package.source,
                    fmt::format("{}", fmt::join(stacks, ", "))});
  for (Strings& row : rows) {
    if (!has_stacks) row.pop_back();
    if (!has_hosts) row.erase(row.begin());
  }
  return format_table(rows);
}

Exit show_packages(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const FoundPackages found =
      find_packages(workspace, arguments.all("NAME"), arguments.all("--users"), arguments.all("--find"));
  if (arguments.has("--json")) {
    Json packages = Json::array();
    for (const auto& [host, environment, package, stacks, user] : found.packages)
      packages.push_back({{"environment", environment},
                          {"name", package.name},
                          {"version", package.version},
                          {"source", package.source},
                          {"host", text_or_null(host)},
                          {"user", text_or_null(user)},
                          {"stacks", stacks.empty() ? Json() : Json(stacks)}});
    terminal.print(check::format_json({{"ok", true}, {"packages", packages}, {"unread", found.unread}}));
  } else if (found.packages.empty()) {
    terminal.note((arguments.has("--find") ? "No match for " + join_with_or(arguments.all("--find"))
                                           : "No package was found") +
                  (found.unread.empty()
                       ? "."
                       : fmt::format(", but {} could not be read.", counted(found.unread.size(), "place"))));
  } else {
    terminal.print(format_found(found.packages));
  }
  return Exit::done;
}

}  // namespace

Command packages_command() {
  const Options own{
      {"NAME", Option::Kind::values,
       "An environment (default: all), or results of `check --json` or a folder of them"},
      {"--find", Option::Kind::values, "Show only the packages that meet this requirement; repeatable",
       "REQUIREMENT"},
      {"--users", Option::Kind::values,
       "Also search these users' home folders, or all those in a folder such as /home", "PATH"}};
  return {"packages", "List or search the installed packages, here or across a lab",
          "envforge packages --find 'requests<2.31'", own + json_option(), show_packages};
}

}  // namespace envforge::cli
