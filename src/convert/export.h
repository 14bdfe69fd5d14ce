// Writes an environment in other tools' formats.
#pragma once

#include <set>

#include "lock/lock.h"
#include "manifest/manifest.h"

namespace envforge::convert {

struct Exportable {
  std::string name;
  manifest::Manifest manifest;  ///< with no secrets
  lock::Entry entry;
  std::vector<Library> libraries;              ///< those of the entry's stack
  std::map<std::string, std::string> by_hand;  ///< requirements that replace or add to the entry's, by name
  std::set<std::string> project_paths{};       ///< the files beside the manifest that installing needs
  StringMap addresses{};  ///< for pylock.toml: the URL or the path of each file from an index, by its
                          ///< package's name
  std::string project{};  ///< for pylock.toml: the manifest's folder, as seen from that file's
};

struct Exported {
  std::string text;
  Strings left;  ///< what the format cannot hold
};

Exported to_requirements(const Exportable& source);
Exported to_pylock(const Exportable& source);
Exported to_environment_yml(const Exportable& source);
Exported to_dockerfile(const Exportable& source);
Exported to_apptainer(const Exportable& source);

}  // namespace envforge::convert
