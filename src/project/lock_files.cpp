#include "project/lock_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "manifest/marker.h"

namespace envforge::project {

namespace {

using manifest::Requirement;
using yaml::Node;

bool is_root(const Node& package) {
  return package["source"]["editable"].text() == "." || package["source"]["virtual"].text() == ".";
}

/// Empty for a package from an index.
std::string place_of(const Node& source) {
  if (source["type"].text() == "git") {
    const std::string& subdirectory = source["subdirectory"].text();
    return fmt::format("git+{}@{}{}", source["url"].text(), source["resolved_reference"].text(),
                       subdirectory.empty() ? "" : "#subdirectory=" + subdirectory);
  }
  // uv writes URL?rev=TAG&subdirectory=FOLDER#COMMIT.
  if (const std::string& git = source["git"].text(); !git.empty()) {
    std::string place =
        fmt::format("git+{}@{}", git.substr(0, git.find_first_of("?#")), git.substr(git.rfind('#') + 1));
    for (const std::string& field : words(git, "?&#"))
      place += field.starts_with("subdirectory=") ? "#" + replace_all(field, "%2F", "/") : "";
    return place;
  }
  if (source["type"].text() == "legacy") return "";
  return source["url"].text() + source["path"].text() + source["directory"].text() +
         source["editable"].text();
}

/// A package is listed once for each range of Pythons or systems that gets another version.
std::string marker_of(const Node& package) {
  Strings alternatives = package["resolution-markers"].texts();
  const Node& markers = package["markers"];
  if (const std::string& own = (markers.kind == Node::Kind::map ? markers["main"] : markers).text();
      !own.empty())
    alternatives.push_back(own);
  std::erase_if(alternatives,
                [](const std::string& marker) { return !manifest::marker_holds(marker, {}).value_or(true); });
  if (alternatives.empty())
    return package["resolution-markers"].items().empty() && markers.empty() ? "" : "os_name == 'another'";
  return std::ranges::any_of(alternatives,
                             [](const std::string& marker) { return contains(marker, "extra"); })
             ? ""
             : join(alternatives, " or ");
}

void add_uv_list(const Node& list, Dependencies& found) {
  for (const Node& item : list.items()) {
    const std::string& marker = item["marker"].text();
    found.add_requirement(Requirement{item["name"].text(), item["extra"].texts(), "", "", false,
                                      contains(marker, "extra") ? "" : marker}
                              .text(),
                          "/");
  }
}

void add_own_requirements(const Node& package, const Strings& extras, Dependencies& found) {
  const Node& groups = package["groups"];
  const bool is_main = package["category"].text() != "dev" && (groups.empty() || has(groups.texts(), "main"));
  if (is_root(package)) {
    found.name = package["name"].text();
    add_uv_list(package["dependencies"], found);
    for (const Node* table : {&package["optional-dependencies"], &package["dev-dependencies"]}) {
      for (const Node& extra : table->entries()) {
        found.extras.push_back(extra.key);
        if (has(extras, extra.key)) add_uv_list(extra, found);
      }
    }
  } else if (!package["python-versions"].empty()) {
    // Poetry's lock does not say which packages the project asked for.
    const Strings own_groups = is_main ? Strings() : (groups.empty() ? Strings{"dev"} : groups.texts());
    append(found.extras, own_groups);
    if (!package["optional"].flag() &&
        (is_main || std::ranges::find_first_of(own_groups, extras) != own_groups.end()))
      found.add_requirement(Requirement{package["name"].text(), {}, "", "", false, marker_of(package)}.text(),
                            "/");
  }
}

}  // namespace

void read_lock_file(const Node& root, const Strings& extras, const fs::path& folder, Dependencies& found) {
  if (found.pip.empty()) {
    for (const Node& package : root["package"].items()) add_own_requirements(package, extras, found);
  }
  if (found.python.empty())
    found.python =
        root["requires-python"].text() + replace_all(root["metadata"]["python-versions"].text(), "^", ">=");
  for (const Node& package : root["package"].items()) {
    const std::string name = manifest::package_name(package["name"].text());
    const std::string marker = marker_of(package);
    const std::string place = place_of(package["source"]);
    if (is_root(package) || !manifest::marker_holds(marker, {}).value_or(true)) continue;
    if (place.empty()) {
      const std::string index = package["source"]["registry"].text() + package["source"]["url"].text();
      if (!index.empty() && !contains(package["version"].text(), "+cpu")) found.add_index(index, folder);
      if (!package["version"].empty())
        found.add_constraint(
            Requirement{name, {}, "==" + package["version"].text(), "", false, marker}.text());
      continue;
    }
    for (Requirement& asked : found.pip) {
      if (asked.name != name) continue;
      const bool editable =
          !package["source"]["editable"].empty() || (package["develop"].flag() && !contains(place, "://"));
      asked = found
                  .read_requirement(Requirement{name, asked.extras, "", place, editable, asked.marker}.text(),
                                    folder)
                  .value_or(asked);
    }
  }
}

}  // namespace envforge::project
