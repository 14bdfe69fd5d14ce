#include "project/pyproject.h"

#include <algorithm>

#include "manifest/marker.h"
#include "project/pip_reader.h"
#include "project/poetry.h"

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
        found_(found) {}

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
    read_poetry(root_["tool"]["poetry"], extras_, folder_, found_);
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
    const Node* sources = find_by_name(uv_["sources"], requirement.name);
    for (const Node& source :
         sources == nullptr
             ? std::vector<Node>()
             : (sources->kind == Node::Kind::list ? sources->children : std::vector{*sources})) {
      const std::string needs = manifest::package_name(source["extra"].text() + source["group"].text());
      if ((needs.empty() || has(extras_, needs)) &&
          manifest::marker_holds(source["marker"].text(), {}).value_or(true))
        return add_from_source(requirement, source);
    }
    found_.pip.push_back(requirement);
  }

  void add_from_source(manifest::Requirement requirement, const Node& source) {
    for (const Node& index : uv_["index"].items()) {
      if (!source["index"].empty() && index["name"].text() == source["index"].text())
        found_.add_index(index["url"].text(), folder_);
    }
    requirement.location =
        source["workspace"].flag() ? workspace_member(requirement.name) : location_in(source);
    requirement.editable = source["editable"].flag() || source["workspace"].flag();
    if (source["workspace"].flag() && requirement.location.empty())
      return found_.leave(requirement.name,
                          "no member of the workspace has a folder of that name; add `-e FOLDER` to `pip`");
    if (!requirement.location.empty()) requirement.versions.clear();
    found_.add_requirement(requirement.text(), folder_);
  }

  [[nodiscard]] std::string workspace_member(const std::string& name) const {
    for (const std::string& pattern : uv_["workspace"]["members"].texts()) {
      for (const std::string& path : paths_matching(folder_, pattern)) {
        if (manifest::package_name(fs::path(path).filename().string()) == name) return path;
      }
    }
    return {};
  }

  void read_uv_settings() {
    for (const Node& index : uv_["index"].items()) {
      if (index["explicit"].flag()) continue;
      index["format"].text() == "flat" ? found_.add_find_links(index["url"].text(), folder_)
                                       : found_.add_index(index["url"].text(), folder_);
    }
    for (const char* key : {"index-url", "extra-index-url"}) {
      for (const std::string& address : uv_[key].texts()) found_.add_index(address, folder_);
    }
    for (const std::string& address : uv_["find-links"].texts()) found_.add_find_links(address, folder_);
    for (const std::string& item : uv_["constraint-dependencies"].texts()) found_.add_constraint(item);
    for (const std::string& item : uv_["override-dependencies"].texts()) {
      const auto requirement = found_.read_requirement(item, folder_);
      if (requirement)
        (requirement->location.empty() ? found_.overrides : found_.pip).push_back(*requirement);
    }
    if (!uv_["exclude-newer"].empty()) found_.leave("uv's exclude-newer", "give that day with --as-of");
  }

  const Node& root_;
  const Node& project_;
  const Node& uv_;
  const Node& dynamic_;
  const Strings& extras_;
  const fs::path& folder_;
  Dependencies& found_;
  Strings taken_;
};

}  // namespace

void read_pyproject(const Node& root, const Strings& extras, const fs::path& folder, Dependencies& found) {
  PyprojectReader(root, extras, folder, found).read();
}

}  // namespace envforge::project
