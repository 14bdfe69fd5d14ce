#include "project/lock_files.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "manifest/marker.h"
#include "util/url.h"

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

/// uv marks what only one of two conflicting extras needs, as in extra == 'extra-4-demo-old'. This settles
/// those conditions. `chosen` has names such as demo-old.
std::string with_extras_settled(std::string marker, const Strings& chosen) {
  for (const std::string& extra : chosen) {
    const std::string value = R"( '(?:extra|group)-\d+-)" + RE2::QuoteMeta(extra) + "'";
    RE2::GlobalReplace(&marker, "extra ==" + value, "os_name != ''");
    RE2::GlobalReplace(&marker, "extra !=" + value, "os_name == ''");
  }
  RE2::GlobalReplace(&marker, R"(extra (..) '(?:extra|group)-\d[^']*')", R"(os_name \1 '')");
  return replace_all(marker, " and os_name != ''", "");
}

/// A package is listed once for each range of Pythons or systems that gets another version.
std::string marker_of(const Node& package, const Strings& chosen = {}) {
  Strings alternatives = package["resolution-markers"].texts();
  const Node& markers = package["markers"];
  if (const std::string& own = (markers.kind == Node::Kind::map ? markers["main"] : markers).text();
      !own.empty())
    alternatives.push_back(own);
  for (std::string& marker : alternatives) marker = with_extras_settled(marker, chosen);
  std::erase_if(alternatives, [](const std::string& marker) {
    return !manifest::marker_holds_everywhere(marker).value_or(true);
  });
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

/// Whether a package of Poetry's lock belongs to no group but the main one.
bool is_main(const Node& package) {
  return package["category"].text() != "dev" &&
         (package["groups"].empty() || has(package["groups"].texts(), "main"));
}

void add_own_requirements(const Node& package, const Strings& extras, Dependencies& found) {
  const Node& groups = package["groups"];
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
    const Strings own_groups =
        is_main(package) ? Strings() : (groups.empty() ? Strings{"dev"} : groups.texts());
    append(found.extras, own_groups);
    if (!package["optional"].flag() &&
        (is_main(package) || std::ranges::find_first_of(own_groups, extras) != own_groups.end()))
      found.add_requirement(Requirement{package["name"].text(), {}, "", "", false, marker_of(package)}.text(),
                            "/");
  }
}

/// The packages of uv's lock that the project needs with these extras.
std::set<const Node*> reachable_in(const Node& root, const Strings& extras, const Strings& chosen) {
  std::multimap<std::string, const Node*> by_name;
  std::vector<std::pair<const Node*, Strings>> open;
  for (const Node& package : root["package"].items()) {
    by_name.emplace(package["name"].text(), &package);
    if (is_root(package)) open.emplace_back(&package, extras);
  }
  std::set<const Node*> reached;
  std::set<const Node*> lists_read;
  while (!open.empty()) {
    const auto [package, asked] = open.back();
    open.pop_back();
    reached.insert(package);
    std::vector<const Node*> lists{&(*package)["dependencies"]};
    for (const std::string& extra : asked)
      lists.insert(lists.end(),
                   {&(*package)["optional-dependencies"][extra], &(*package)["dev-dependencies"][extra]});
    std::erase_if(lists, [&](const Node* list) { return !lists_read.insert(list).second; });
    for (const Node* list : lists) {
      for (const Node& item : list->items()) {
        const auto [first, last] = by_name.equal_range(item["name"].text());
        for (auto each = first; each != last && manifest::marker_holds_everywhere(
                                                    with_extras_settled(item["marker"].text(), chosen))
                                                    .value_or(true);
             ++each) {
          if (item["version"].empty() || item["version"].text() == (*each->second)["version"].text())
            open.emplace_back(each->second, item["extra"].texts());
        }
      }
    }
  }
  return reached;
}

/// Those of files for systems that envforge does not serve would only make the manifest longer.
Strings hashes_of(const Node& package, const Node& root) {
  std::vector<std::reference_wrapper<const Node>> files;
  for (const Node* list : {&package["sdist"], &package["wheels"], &package["files"],
                           &root["metadata"]["files"][package["name"].text()]}) {
    if (list->kind == Node::Kind::map) files.emplace_back(*list);
    if (list->kind == Node::Kind::list)
      files.insert(files.end(), list->children.begin(), list->children.end());
  }
  static const RE2 foreign(
      R"((macosx|musllinux|android|ios_|wasm|-pp[0-9]|graalpy|win32|win_arm|i686|s390x|ppc64|armv[67]|riscv)[^/]*\.whl$)");
  Strings all;
  Strings usable;
  for (const Node& file : files) {
    if (file["hash"].empty()) continue;
    all.push_back(file["hash"].text());
    if (!RE2::PartialMatch(file["url"].text() + file["path"].text() + file["file"].text(), foreign))
      usable.push_back(all.back());
  }
  return usable.empty() ? all : usable;
}

void add_from_index(const Node& package, const std::string& marker, const Strings& hashes,
                    const fs::path& folder, Dependencies& found) {
  const Requirement pin{manifest::package_name(package["name"].text()),
                        {},
                        "==" + package["version"].text(),
                        "",
                        false,
                        marker};
  const std::string index = package["source"]["registry"].text() + package["source"]["url"].text();
  if (package["version"].empty()) return;
  found.add_constraint(pin.text());
  if (index.empty() || found.is_pypi(index)) {
    found.places.name_pypi();
  } else if (contains(pin.versions, "+cpu")) {
    return;
  } else if (found.is_framework_index(index)) {
    return found.add_index(index, folder);
  } else if (!has(found.places.find_links(),
                  has_scheme(index) ? index : real_path(folder / index).string())) {
    // A lock that was made behind a copy of PyPI names that for every package, and its hashes say enough.
    hashes.empty() || found.places.bound().contains(pin.name) ? found.bind(pin.name, index, folder)
                                                              : found.add_index(index, folder);
  }
  found.add_hashes(pin, hashes);
}

void add_from_place(const Node& package, const std::string& marker, const Strings& hashes, bool is_needed,
                    const fs::path& folder, Dependencies& found) {
  const std::string name = manifest::package_name(package["name"].text());
  const std::string place = place_of(package["source"]);
  const bool editable =
      !package["source"]["editable"].empty() || (package["develop"].flag() && !has_scheme(place));
  // If only another package asks for it, the solver would look for its name on an index.
  if (is_needed && std::ranges::count(found.pip, name, &Requirement::name) == 0)
    found.pip.push_back({name, {}, "", "", false, marker});
  for (Requirement& asked : found.pip) {
    if (asked.name != name) continue;
    const auto placed = found.read_requirement(
        Requirement{name, asked.extras, "", place, editable, asked.marker}.text(), folder);
    if (!placed || placed->location.empty())
      throw UnusablePlace(
          package.error(fmt::format("{} is to come from {}, which has no such package", name, redact(place)),
                        "if it is a git submodule, fetch it; otherwise lock the project again"));
    asked = *placed;
    // An editable requirement is written without its name.
    asked.name = name;
    found.add_hashes(asked, hashes);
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
  Strings chosen;
  for (const std::string& extra : extras) chosen.push_back(manifest::package_name(found.name) + "-" + extra);
  const std::set<const Node*> reachable = reachable_in(root, extras, chosen);
  for (const Node& package : root["package"].items()) {
    const std::string marker = marker_of(package, chosen);
    const bool is_needed = package["python-versions"].empty()
                               ? reachable.contains(&package)
                               : is_main(package) && !package["optional"].flag();
    // With conflicts, the lock has versions of one package that exclude each other.
    if (is_root(package) || !package["source"]["virtual"].empty() ||
        !manifest::marker_holds_everywhere(marker).value_or(true) ||
        (!is_needed && !root["conflicts"].empty()))
      continue;
    place_of(package["source"]).empty()
        ? add_from_index(package, marker, hashes_of(package, root), folder, found)
        : add_from_place(package, marker, hashes_of(package, root), is_needed, folder, found);
  }
}

}  // namespace envforge::project
