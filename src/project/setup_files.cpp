#include "project/setup_files.h"

#include "manifest/marker.h"
#include "project/pip_reader.h"
#include "project/python_literals.h"
#include "util/ini.h"

namespace envforge::project {

namespace {

void add_cfg_list(const std::string& value, const fs::path& folder, Dependencies& found) {
  PipReader reader(found, folder);
  if (trim(value).starts_with("file:")) {
    for (const std::string& file : words(trim(value).substr(5), ", \n")) reader.include(folder / file, false);
  } else {
    // On one line, a `;` separates packages, unless it starts a marker.
    reader.read_text(
        contains(value, "\n") || manifest::parse_requirement(value) ? value : replace_all(value, ";", "\n"),
        folder);
  }
}

void add_python_list(const PythonValue& list, const std::string& what, const std::string& marker,
                     const fs::path& folder, Dependencies& found) {
  if (!list.is_complete)
    found.leave(
        what + " in setup.py",
        "some or all of it is computed when the file runs; add what is missing to `pip`, or add `-e .`");
  const std::size_t first_new = found.pip.size();
  if (list.is_text && list.is_complete) PipReader(found, folder).read_text(list.text, folder);
  for (const PythonValue& item : list.items) {
    if (item.is_text) PipReader(found, folder).read_text(item.text, folder);
  }
  for (std::size_t i = first_new; i < found.pip.size(); ++i)
    found.pip[i].marker = manifest::both_markers(found.pip[i].marker, marker);
}

}  // namespace

void read_setup_cfg(const std::string& text, const Strings& extras, const fs::path& folder,
                    Dependencies& found) {
  auto sections = parse_ini(text);
  found.name = sections["metadata"]["name"];
  found.python = sections["options"]["python_requires"];
  add_cfg_list(sections["options"]["install_requires"], folder, found);
  for (const auto& [name, list] : sections["options.extras_require"]) {
    found.extras.push_back(manifest::package_name(name));
    if (has(extras, found.extras.back())) add_cfg_list(list, folder, found);
  }
}

void read_setup_py(const std::string& text, const Strings& extras, const fs::path& folder,
                   Dependencies& found) {
  const auto find = [&](const std::string& name) {
    const auto argument = find_python_argument(text, "setup", name);
    return argument ? *argument : find_python_value(text, name).value_or(PythonValue());
  };
  if (const auto name = find_python_argument(text, "setup", "name"); name && name->is_complete)
    found.name = name->text;
  if (const PythonValue python = find("python_requires"); python.is_complete) found.python = python.text;
  add_python_list(find("install_requires"), "install_requires", "", folder, found);
  for (const PythonValue& link : find("dependency_links").items) {
    if (link.is_text) found.add_find_links(link.text, folder);
  }
  for (const PythonValue& extra : find("extras_require").items) {
    // An older form puts a marker in the key, as in ":python_version<'3.8'".
    const auto colon = std::min(extra.key.find(':'), extra.key.size());
    const std::string name = manifest::package_name(extra.key.substr(0, colon));
    const std::string marker = extra.key.substr(std::min(colon + 1, extra.key.size()));
    if (!name.empty()) found.extras.push_back(name);
    if (name.empty() ? manifest::is_marker(marker) : has(extras, name))
      add_python_list(extra, "the extra " + extra.key, manifest::is_marker(marker) ? marker : "", folder,
                      found);
  }
}

}  // namespace envforge::project
