// What uv's settings say of where a project's packages come from. envforge has uv solve without them, since
// they would let a project name places that its manifest does not show.
#pragma once

#include "project/dependencies.h"

namespace envforge::project {

/// The settings of one project, with those of the workspace that it belongs to.
class UvSettings {
 public:
  /// `root` is the pyproject.toml in `folder`.
  UvSettings(const yaml::Node& root, const fs::path& folder, Dependencies& found);

  /// Adds the indexes that are searched for every package.
  void add_indexes() const;
  /// If the settings bind the package to an index, a folder or a URL, this adds it from there and returns
  /// true. `extras` are the extras and groups that are asked for.
  [[nodiscard]] bool add_from_source(const manifest::Requirement& requirement, const Strings& extras) const;

 private:
  struct Table {
    yaml::Node settings;
    fs::path folder;
  };

  void add_workspace(const fs::path& folder);
  void add_one(manifest::Requirement requirement, const yaml::Node& source, const fs::path& folder) const;

  Dependencies& found_;
  std::vector<Table> tables_;  ///< the first that speaks of a package counts
  StringMap members_;          ///< the folders of the workspace's packages, by name
};

/// Adds what the folders under `pip` bind their own dependencies to, and so on for those.
void follow_folders(Dependencies& found);

}  // namespace envforge::project
