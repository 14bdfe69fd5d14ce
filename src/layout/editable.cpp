#include "layout/editable.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "audit/distributions.h"
#include "os/disk.h"
#include "util/resources.h"

namespace envforge {

namespace {

/// Whether a module looks for a compiled file beside itself, as with `Path(__file__).parent.glob("_C*.so")`.
bool loads_by_path(const std::string& source) {
  return contains(source, "__file__") &&
         RE2::PartialMatch(
             source, R"(\.so["'*.]|load_library|LoadLibrary|CDLL|EXTENSION_SUFFIXES|ExtensionFileLoader)");
}

/// Python cannot import such a library, so whatever uses it must give its path.
bool is_plain_library(const fs::path& file) {
  const std::string name = file.filename();
  return audit::is_library_name(name) && status_of(file).size < (256U << 20U) &&
         !contains(read_file(file), "PyInit_" + name.substr(0, name.find('.')));
}

/// Those modules get their `__file__` in site-packages, where the compiled files are. So that they still see
/// the project's files as they are now, the installed copies become links to them. Returns those modules.
Strings prepare_for_loaders(const fs::path& site_packages, const StringMap& sources, const Strings& built) {
  Strings loaders;
  Strings real_files;
  for (const auto& [relative, source] : sources) {
    const std::string text = relative.ends_with(".py") ? read_file(source) : "";
    const auto is_beside = [&, module = fs::path(relative)](const fs::path& file) {
      return file.parent_path() / "__init__.py" == module && is_plain_library(site_packages / file);
    };
    if (!loads_by_path(text) && std::ranges::none_of(built, is_beside)) continue;
    loaders.push_back(relative);
    // Resolving a link would lead back to the project.
    if (contains(text, "resolve(") || contains(text, "realpath")) real_files.push_back(relative);
  }
  for (const auto& [relative, source] : loaders.empty() ? StringMap() : sources) {
    if (has(real_files, relative)) continue;
    disk::remove(site_packages / relative);
    disk::make_link(source, site_packages / relative);
  }
  return loaders;
}

}  // namespace

void add_project_folders(const fs::path& site_packages, const Strings& folders) {
  disk::write_new(site_packages / "_envforge_project.py", resource("templates/python/project_finder.py"));
  disk::write_new(site_packages / "_envforge_project.pth",
                  fmt::format("import json, _envforge_project; _envforge_project.install(json.loads({}))\n",
                              nlohmann::json(nlohmann::json(folders).dump(-1, ' ', true)).dump()));
}

void make_editable(const fs::path& site_packages, const std::string& name, const fs::path& project) {
  constexpr const char* finder = "_envforge_editable";
  StringMap folders;
  fs::path record;
  Strings installed;
  for (const audit::Distribution& distribution : audit::python_distributions(site_packages)) {
    if (distribution.name != name) continue;
    for (const audit::OwnedFile& file : distribution.files) {
      const fs::path relative = fs::path(file.path).lexically_relative(site_packages);
      if (file.path.ends_with(".dist-info/RECORD")) record = file.path;
      installed.push_back(relative);
      if (relative.extension() != ".py") continue;
      // The package may lie in the project itself, or in a folder of it such as src.
      Strings candidates = names_in(project);
      std::erase(candidates, "build");
      candidates.insert(candidates.begin(), "");
      const auto found = std::ranges::find_if(
          candidates, [&](const std::string& each) { return is_file(project / each / relative); });
      if (found != candidates.end())
        folders.emplace(fs::path(split(relative.string(), '/').front()).stem(), project / *found);
    }
  }
  StringMap sources;
  Strings built;
  for (const std::string& relative : installed) {
    const std::string folder = value_of(folders, fs::path(split(relative, '/').front()).stem());
    if (audit::is_library_name(relative)) {
      built.push_back(relative);
    } else if (!folder.empty() && is_file(fs::path(folder) / relative)) {
      sources[relative] = fs::path(folder) / relative;
    }
  }
  const Strings loaders = built.empty() ? Strings() : prepare_for_loaders(site_packages, sources, built);
  if (!present(site_packages / (finder + std::string(".py"))))
    disk::write_new(site_packages / (finder + std::string(".py")),
                    resource("templates/python/editable_finder.py"));
  // As JSON the paths are plain ASCII text, which Python reads back unchanged.
  const std::string as_json =
      nlohmann::json(nlohmann::json::array({folders, loaders}).dump(-1, ' ', true)).dump();
  const std::string hook = fmt::format("{}_{}.pth", finder, name);
  // pip then removes it together with the package.
  disk::replace_file(record, read_file(record) + hook + ",,\n");
  disk::write_new(site_packages / hook,
                  fmt::format("import json, {0}; {0}.install(*json.loads({1}))\n", finder, as_json));
}

}  // namespace envforge
