#include "project/pyproject.h"

#include <algorithm>

#include "project/pip_reader.h"
#include "project/pixi.h"
#include "project/poetry.h"
#include "project/uv_settings.h"

namespace envforge::project {

namespace {

using yaml::Node;

const Node* find_by_name(const Node& table, const std::string& name) {
  const auto& entries = table.entries();
  const auto found =
      std::ranges::find(entries, name, [](const Node& entry) { return manifest::package_name(entry.key); });
  return found == entries.end() ? nullptr : &*found;
}

class PyprojectReader {
 public:
  PyprojectReader(const Node& root, const Strings& extras, const fs::path& folder, Dependencies& found)
      : root_(root),
        project_(root["project"]),
        uv_(root["tool"]["uv"]),
        dynamic_(root["tool"]["setuptools"]["dynamic"]),
        extras_(extras),
        folder_(folder),
        found_(found),
        settings_(root, folder, found) {}

  void read() {
    found_.name = project_["name"].text();
    found_.python = project_["requires-python"].text();
    add_list(project_["dependencies"]);
    add_files(dynamic_["dependencies"]);
    if (has(project_["dynamic"].texts(), "dependencies") && dynamic_["dependencies"].empty() &&
        root_["tool"]["poetry"].empty())
      found_.leave("the dynamic dependencies of pyproject.toml",
                   "only building the project would show them; add `-e .` to `pip`");
    for (const Node* table : {&project_["optional-dependencies"], &dynamic_["optional-dependencies"],
                              &root_["dependency-groups"]}) {
      for (const Node& extra : table->entries()) found_.extras.push_back(manifest::package_name(extra.key));
    }
    if (!uv_["dev-dependencies"].items().empty()) found_.extras.emplace_back("dev");
    for (const std::string& extra : extras_) {
      add_extra(extra);
      add_group(extra);
    }
    read_uv_settings();
    read_pdm_sources();
    read_poetry(root_["tool"]["poetry"], extras_, folder_, found_);
    if (!root_["tool"]["pixi"].empty() && !found_.reads_as_released)
      read_pixi(root_["tool"]["pixi"], extras_, folder_, found_);
  }

 private:
  bool is_new(const std::string& what) {
    if (has(taken_, what)) return false;
    taken_.push_back(what);
    return true;
  }

  void add_files(const Node& entry) {
    for (const std::string& file : entry["file"].texts())
      PipReader(found_, folder_).include(folder_ / file, false);
  }

  void add_extra(const std::string& name) {
    if (!is_new("extra " + name)) return;
    if (const Node* list = find_by_name(project_["optional-dependencies"], name)) add_list(*list);
    if (const Node* files = find_by_name(dynamic_["optional-dependencies"], name)) add_files(*files);
  }

  void add_group(const std::string& name) {
    if (!is_new("group " + name)) return;
    if (const Node* list = find_by_name(root_["dependency-groups"], name)) add_list(*list);
    if (name == "dev") add_list(uv_["dev-dependencies"]);
  }

  void add_list(const Node& list) {
    for (const Node& item : list.items()) {
      if (item.kind == Node::Kind::map) {
        add_group(manifest::package_name(item.required("include-group").text()));
      } else if (auto requirement = found_.read_requirement(item.text(), folder_)) {
        add(*requirement);
      }
    }
  }

  void add(const manifest::Requirement& requirement) {
    // An extra may name the project itself, to take in its other extras.
    if (!requirement.name.empty() && requirement.name == manifest::package_name(found_.name)) {
      for (const std::string& extra : requirement.extras) add_extra(extra);
      return;
    }
    if (!settings_.add_from_source(requirement, extras_)) found_.pip.push_back(requirement);
  }

  /// Rye's have the same form.
  void read_pdm_sources() {
    for (const Node* list : {&root_["tool"]["pdm"]["source"], &root_["tool"]["rye"]["sources"]}) {
      for (const Node& source : list->items()) {
        const std::string& address = source["url"].text();
        if (address.empty()) continue;
        if (contains(source["type"].text(), "links")) {
          found_.add_find_links(address, folder_);
          continue;
        }
        has({"pypi", "default"}, source["name"].text()) ? found_.replace_pypi(address, folder_)
                                                        : found_.add_index(address, folder_);
        for (const std::string& name : source["include_packages"].texts()) {
          if (made_of(name, "._-")) found_.bind(name, address, folder_);
        }
      }
    }
  }

  void read_uv_settings() {
    settings_.add_indexes();
    for (const std::string& item : uv_["constraint-dependencies"].texts()) found_.add_constraint(item);
    for (const std::string& item : uv_["override-dependencies"].texts()) {
      const auto requirement = found_.read_requirement(item, folder_);
      if (requirement)
        (requirement->location.empty() ? found_.overrides : found_.pip).push_back(*requirement);
    }
    if (uv_["exclude-newer"].empty()) return;
    if (found_.is_complete) found_.as_of = parse_date(uv_["exclude-newer"].text().substr(0, 10));
    if (!found_.as_of)
      found_.leave("uv's exclude-newer", found_.is_complete ? "write it as a day, such as 2024-06-01"
                                                            : "give that day with --as-of");
  }

  const Node& root_;
  const Node& project_;
  const Node& uv_;
  const Node& dynamic_;
  const Strings& extras_;
  const fs::path& folder_;
  Dependencies& found_;
  UvSettings settings_;
  Strings taken_;
};

}  // namespace

void read_pyproject(const Node& root, const Strings& extras, const fs::path& folder, Dependencies& found) {
  PyprojectReader(root, extras, folder, found).read();
}

}  // namespace envforge::project
