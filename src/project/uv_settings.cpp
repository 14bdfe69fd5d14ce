#include "project/uv_settings.h"

#include <fmt/format.h>

#include <set>

#include "manifest/marker.h"
#include "project/poetry.h"
#include "util/encoding.h"
#include "util/toml_file.h"

namespace envforge::project {
namespace {

using manifest::Requirement;
using yaml::Node;

/// A file that is missing or is not TOML gives an empty table. The installer says what is wrong with it, if
/// it matters.
Node read_table(const fs::path& file) try {
  return is_file(file)
             ? parse_toml(decode_foreign_text(read_input(file, "settings"), file.string()), file.string())
             : Node();
} catch (const Error&) {
  return {};
}

const Node* find_package(const Node& table, const std::string& name) {
  const auto found = std::ranges::find(table.entries(), name,
                                       [](const Node& entry) { return manifest::package_name(entry.key); });
  return found == table.entries().end() ? nullptr : &*found;
}

/// What a folder's package needs with these extras.
Strings requirements_of(const Node& project, const Strings& extras) {
  Strings all = project["dependencies"].texts();
  for (const std::string& extra : extras) {
    if (const Node* list = find_package(project["optional-dependencies"], extra)) append(all, list->texts());
  }
  return all;
}

}  // namespace

UvSettings::UvSettings(const Node& root, const fs::path& folder, Dependencies& found)
    : found_(found), tables_{{read_table(folder / "uv.toml"), folder}, {root["tool"]["uv"], folder}} {
  for (fs::path up = real_path(folder); members_.empty(); up = up.parent_path()) {
    add_workspace(up);
    if (!up.has_relative_path() || present(up / ".git")) break;
  }
}

void UvSettings::add_workspace(const fs::path& folder) {
  const fs::path own = real_path(tables_[0].folder);
  // Anyone may have put a file into a folder such as /tmp.
  if (!is_file(folder / "pyproject.toml") ||
      (folder != own && !is_own_or_administrators(folder / "pyproject.toml")))
    return;
  const Node root = read_table(folder / "pyproject.toml");
  std::vector<fs::path> places;
  for (const std::string& pattern : root["tool"]["uv"]["workspace"]["members"].texts())
    std::ranges::transform(paths_matching(folder, pattern), std::back_inserter(places), real_path);
  if (places.empty() || (folder != own && std::ranges::count(places, own) == 0)) return;
  places.push_back(folder);
  for (const fs::path& place : places) {
    const std::string name = read_table(place / "pyproject.toml")["project"]["name"].text();
    members_.emplace(manifest::package_name(name.empty() ? place.filename().string() : name), place);
  }
  if (folder != own)
    tables_.insert(tables_.end(), {{read_table(folder / "uv.toml"), folder}, {root["tool"]["uv"], folder}});
}

void UvSettings::add_indexes() const {
  for (const auto& [settings, folder] : tables_) {
    for (const Node& index : settings["index"].items()) {
      const std::string& address = index["url"].text();
      if (index["explicit"].flag()) continue;
      if (index["format"].text() == "flat") {
        found_.add_find_links(address, folder);
        if (index["default"].flag()) found_.places.forbid_indexes();
      } else {
        index["default"].flag() ? found_.replace_pypi(address, folder) : found_.add_index(address, folder);
      }
    }
    for (const Node* table : {&settings, &settings["pip"]}) {
      for (const std::string& address : (*table)["index-url"].texts()) found_.replace_pypi(address, folder);
      for (const std::string& address : (*table)["extra-index-url"].texts())
        found_.add_index(address, folder);
      for (const std::string& address : (*table)["find-links"].texts())
        found_.add_find_links(address, folder);
      if ((*table)["no-index"].flag()) found_.places.forbid_indexes();
    }
  }
}

void UvSettings::add_one(Requirement requirement, const Node& source, const fs::path& folder) const {
  if (const std::string& name = source["index"].text(); !name.empty()) {
    for (const Table& table : tables_) {
      for (const Node& index : table.settings["index"].items()) {
        if (index["name"].text() != name) continue;
        index["format"].text() == "flat" ? found_.add_find_links(index["url"].text(), table.folder)
                                         : found_.bind(requirement.name, index["url"].text(), table.folder);
        return found_.pip.push_back(requirement);
      }
    }
    throw UnusablePlace(
        source.error(fmt::format("{} is to come from the index `{}`, which the project does not describe",
                                 requirement.name, name),
                     "add that index under [[tool.uv.index]]"));
  }
  const bool is_member = source["workspace"].flag();
  requirement.location = is_member ? value_of(members_, requirement.name) : location_in(source);
  requirement.editable = source["editable"].flag() || is_member;
  if (!requirement.location.empty()) requirement.versions.clear();
  const std::size_t before = found_.pip.size();
  if (!is_member || !requirement.location.empty()) found_.add_requirement(requirement.text(), folder);
  // Another package may still ask for it by name, and would then get PyPI's.
  if (found_.pip.size() == before)
    throw UnusablePlace(
        source.error(fmt::format("{} is to come from {}, which has no such package", requirement.name,
                                 is_member ? "the workspace" : redact(requirement.location)),
                     "if it is a git submodule, fetch it; otherwise correct [tool.uv.sources]"));
  // An editable requirement is written without its name.
  found_.pip.back().name = requirement.name;
}

bool UvSettings::add_from_source(const Requirement& requirement, const Strings& extras) const {
  for (const auto& [settings, folder] : tables_) {
    const Node* sources = find_package(settings["sources"], requirement.name);
    if (sources == nullptr) continue;
    bool is_covered = false;
    for (const Node& source : sources->kind == Node::Kind::list ? sources->children : std::vector{*sources}) {
      const std::string needs = manifest::package_name(source["extra"].text() + source["group"].text());
      const std::string& marker = source["marker"].text();
      const std::optional<bool> holds = manifest::marker_holds_everywhere(marker);
      // A manifest binds a name to one index, whatever the platform. Then the one for Linux counts.
      const bool is_index = !source["index"].empty();
      if ((!needs.empty() && !has(extras, needs)) || holds == false ||
          (is_index && manifest::marker_holds(marker, {Platform()}) == false))
        continue;
      Requirement own = requirement;
      is_covered = is_index || holds.has_value();
      if (!is_covered) own.marker = manifest::both_markers(own.marker, marker);
      add_one(own, source, folder);
      if (is_covered) break;
    }
    return is_covered;
  }
  return false;
}

void follow_folders(Dependencies& found) {
  std::set<std::string> seen;
  for (std::size_t i = 0; i < found.pip.size(); ++i) {
    const Requirement folder = found.pip[i];
    if (!is_full_path(folder.location) || !is_folder(folder.location) ||
        !seen.insert(folder.location + join(folder.extras, ",")).second)
      continue;
    const Node root = read_table(fs::path(folder.location) / "pyproject.toml");
    const UvSettings settings(root, folder.location, found);
    settings.add_indexes();
    read_poetry_sources(root["tool"]["poetry"], folder.location, found);
    for (const std::string& text : requirements_of(root["project"], folder.extras)) {
      std::optional<Requirement> needed = manifest::parse_requirement(text);
      if (!needed) continue;
      needed->marker = manifest::both_markers(folder.marker, needed->marker);
      std::ignore = settings.add_from_source(*needed, folder.extras);
    }
    for (const std::string& text : root["build-system"]["requires"].texts()) {
      // It is bound as any other package is, but is not installed.
      const std::size_t before = found.pip.size();
      const std::string name = manifest::package_name(text);
      if (!settings.add_from_source({name}, {})) continue;
      const std::string place = found.pip.back().location + value_of(found.places.bound(), name);
      if (!place.empty()) found.build_tools[name] = place;
      found.pip.resize(before);
    }
  }
}

}  // namespace envforge::project
