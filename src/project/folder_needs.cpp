#include "project/folder_needs.h"

#include "manifest/location.h"
#include "manifest/requirement.h"
#include "util/encoding.h"
#include "util/hash.h"
#include "util/toml_file.h"

namespace envforge::project {
namespace {

using yaml::Node;

/// It is the same whichever line ends the checkout has.
std::string text_of(const fs::path& file) {
  return is_file(file) ? decode_foreign_text(read_input(file, "dependency file", 16U << 20U), file.string())
                       : "";
}

/// Order and spacing do not count.
std::string meaning_of(const Node& node) {
  Strings parts;
  for (const Node& child : node.children) parts.push_back(child.key + "=" + meaning_of(child));
  std::ranges::sort(parts);
  return join(words(node.value), "") + "(" + join(parts, "\n") + ")";
}

/// A build script may work its requirements out in any way. Nearly all write them down, or read a file that
/// they name.
std::string dynamic_sources(const fs::path& folder, const Node& root) {
  const Node& tool = root["tool"];
  const std::string scripts =
      text_of(folder / "setup.py") + text_of(folder / "setup.cfg") +
      meaning_of(tool["setuptools"]["dynamic"]) + meaning_of(tool["hatch"]["metadata"]) +
      meaning_of(tool["poetry"]["dependencies"]) + meaning_of(tool["poetry"]["extras"]);
  std::string text = scripts;
  for (const char* inner : {"", "requirements"}) {
    for (const std::string& name : names_in(folder / inner)) {
      if ((name.ends_with(".txt") || name.ends_with(".in")) && name != "CMakeLists.txt" &&
          contains(scripts, name))
        text += name + "\n" + text_of(folder / inner / name);
    }
  }
  return text;
}

}  // namespace

manifest::FolderNeeds read_folder_needs(const manifest::Request& request, const fs::path& base) {
  manifest::FolderNeeds needs;
  std::string text;
  for (const manifest::Requirement& item : manifest::parse_requirements(request.pip)) {
    const auto place = item.location.empty() ? std::nullopt : manifest::parse_location(item.location);
    if (!place || place->kind != manifest::Location::Kind::path || !is_folder(base / place->address))
      continue;
    const fs::path folder = base / place->address / place->subdirectory;
    const Node root =
        parse_toml(text_of(folder / "pyproject.toml"), (folder / "pyproject.toml").lexically_normal());
    const Node& project = root["project"];
    text += meaning_of(project["name"]) + meaning_of(project["requires-python"]) +
            meaning_of(project["dependencies"]) + meaning_of(root["build-system"]["requires"]);
    if (!item.extras.empty()) text += meaning_of(project["optional-dependencies"]);
    if (project.empty() || contains(meaning_of(project["dynamic"]), "dependencies"))
      text += dynamic_sources(folder, root);
    for (const Node& each : project["dependencies"].children) {
      const auto need = manifest::parse_requirement(each.value);
      if (need && need->marker.empty() && item.marker.empty()) needs.names.push_back(need->name);
    }
  }
  if (!text.empty()) needs.digest = sha256_of(text).substr(0, 16);
  return needs;
}

}  // namespace envforge::project
