#include "code/own_modules.h"

#include <algorithm>

namespace envforge::code {

SearchPath OwnModules::search_path_of(const Start& start) const {
  const std::string own = folder_of(start.file);
  std::string above = own;
  while (!above.empty() && tree_.is_package(above)) above = folder_of(above);
  if (start.is_script || above == own) return {{own}};
  // A file in a package may be run with `python -m`. The package's own files are never run by their paths.
  return {fs::path(start.file).filename().string().starts_with("__") ? Strings{above} : Strings{above, own}};
}

void OwnModules::extend(SearchPath& path, const std::string& file, const PythonSource& source) const {
  const auto add = [&](const std::string& written) {
    std::string folder = join(words(fs::path(written).lexically_normal().string(), "/"), "/");
    if (folder == ".") folder.clear();
    if (tree_.has_folder(folder) && !has(path.folders, folder)) path.folders.push_back(folder);
  };
  // Such a path works only if it starts at the project's folder, from where scripts are usually run.
  for (const std::string& text : source.fixed_paths) {
    if (!is_full_path(text)) add(text);
  }
  if (!source.computes_path) return;
  path.is_changed = true;
  Strings texts = source.path_texts;
  texts.push_back(join(source.path_texts, "/"));
  for (const std::string& text : texts) {
    for (const std::string& base : {folder_of(file), folder_of(folder_of(file)), std::string()}) {
      add(path_in(base, text));
    }
  }
}

std::optional<Resolved> OwnModules::find_in(const std::string& folder, const Import& import) const {
  Resolved found{true};
  std::string path = folder;
  const Strings parts = words(import.module, ".");
  std::string above = folder;
  while (import.dots > 0 && !above.empty() && (above == folder || tree_.is_package(above)))
    above = folder_of(above);
  const auto name_at = [&](const std::string& place) {
    return replace_all(place.substr(path_in(above, "").size()), "/", ".");
  };
  if (import.dots > 0 && tree_.is_package(folder)) found.files.push_back(tree_.module_file(folder));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    path = path_in(path, parts[i]);
    const std::string file = tree_.module_file(path);
    if (!file.empty()) found.files.push_back(file);
    // A plain module may make others up.
    if (i + 1 < parts.size() ? file == path + ".py" || tree_.is_compiled(path) : tree_.is_compiled(path))
      return found;
    if (!file.empty() || tree_.has_folder(path)) continue;
    if (found.files.empty() && import.dots == 0) return std::nullopt;
    found.name = name_at(path);
    const std::optional<std::string> builder = tree_.builder_of(found.name);
    found.kind = builder ? Use::Kind::built : Use::Kind::absent;
    found.folder = builder.value_or("");
    return found;
  }
  found.module_file = tree_.module_file(path);
  found.name = path.size() > above.size() ? name_at(path) : "";
  for (const std::string& name : import.names) {
    const std::string inner = path_in(path, name);
    if (const std::string file = tree_.module_file(inner); !file.empty()) {
      found.files.push_back(file);
    } else if (const auto builder = tree_.builder_of(name_at(inner));
               builder && !tree_.is_compiled(inner) && !path.empty()) {
      found = {true, Use::Kind::built, name_at(inner), *builder, found.files};
      break;
    } else if (!tree_.is_compiled(inner) && !tree_.has_folder(inner) && !name.starts_with("__") &&
               !found.module_file.empty()) {
      found.attributes.push_back({name, found.name + "." + name});
    }
  }
  // A folder with no __init__.py is imported only for the modules in it.
  if (found.files.empty() && import.dots == 0 && !import.names.empty()) return std::nullopt;
  return found;
}

/// The folders above the file come first.
Strings OwnModules::other_folders(const std::string& top, const std::string& file) const {
  Strings folders = tree_.folders_with(top);
  std::stable_partition(folders.begin(), folders.end(),
                        [&](const std::string& each) { return file.starts_with(path_in(each, "")); });
  // Where a package has that name, a file of it that lies deep in the project is seldom what is meant.
  if (!tables_.packages_with(top).empty())
    std::erase_if(folders, [&](const std::string& each) {
      return !each.empty() && each != "src" && !has(tree_.installable(), each);
    });
  return folders;
}

Resolved OwnModules::resolve(const Import& import, const std::string& file, const SearchPath& path) const {
  if (import.dots > 0) {
    std::string folder = file;
    for (std::size_t i = 0; i < import.dots; ++i) folder = folder_of(folder);
    return find_in(folder, import).value_or(Resolved{true});
  }
  const std::string top = top_level(import.module);
  const bool is_known = tables_.is_standard(top) || !tables_.packages_with(import.module).empty();
  std::optional<Resolved> incomplete;
  const auto look_in = [&](const std::string& folder) -> std::optional<Resolved> {
    // An installed package wins over a folder that has no __init__.py.
    if (is_known && tree_.module_file(path_in(folder, top)).empty() &&
        (tables_.is_standard(top) || import.module == top) && import.names.empty())
      return std::nullopt;
    // A script that imports its own name means the package.
    if (is_known && path_in(folder, top + ".py") == file) return std::nullopt;
    std::optional<Resolved> found = find_in(folder, import);
    if (!found || found->kind != Use::Kind::absent) return found;
    if (!incomplete) incomplete = found;
    return std::nullopt;
  };
  for (const std::string& folder : path.folders) {
    if (auto found = look_in(folder)) return *found;
  }
  if (tables_.is_standard(top)) return {};
  for (const std::string& folder : other_folders(top, file)) {
    std::optional<Resolved> found = look_in(folder);
    if (!found) continue;
    if (!path.is_changed && found->kind != Use::Kind::built) {
      found->kind = Use::Kind::own_module;
      found->name = top;
      found->folder = folder;
    }
    return *found;
  }
  if (incomplete && !is_known) return *incomplete;
  if (const auto folder = tables_.packages_with(top).empty() ? tree_.builder_of(top) : std::nullopt)
    return {false, Use::Kind::built, top, *folder};
  return {};
}

}  // namespace envforge::code
