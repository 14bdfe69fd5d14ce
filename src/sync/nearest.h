// The project that a command means if it is given no name: that of the nearest envforge.yaml, here or above.
#pragma once

#include "sync/sync.h"

namespace envforge {

struct Project {
  fs::path path;
  std::string bytes;
  manifest::Manifest manifest;
  std::string name;  ///< of its environment
};

/// The repository that this folder is in, or else the folder itself.
fs::path folder_to_import(const Environ& env);

/// Absent if there is none.
std::optional<fs::path> nearest_manifest(const fs::path& start = ".");
/// `given` unless it is empty. Then it is the nearest manifest, if that is in a folder above.
fs::path manifest_or_nearest(const fs::path& given);
fs::path require_nearest_manifest();

/// Throws if another project has the environment's name. `name` is empty unless the user has given one.
Project open_project(Workspace& workspace, const fs::path& path, const std::string& name);

manifest::Tasks tasks_of(Workspace& workspace, const fs::path& manifest);

/// `given` if it is not empty, or else the nearest project's environment. That must exist; if it is behind
/// its manifest, this warns.
std::string name_or_nearest(Workspace& workspace, const std::string& given, bool may_warn = true);
/// The nearest project's environment. It is empty if there is none, or if the project cannot be read.
std::string nearest_environment(Workspace& workspace);

struct UpToDate {
  std::string name;
  std::optional<Installed> installed{};  ///< absent if it was plain that nothing had to be done
};

/// Makes the environment of `options.manifest` or of the nearest project, or has it follow the manifest and
/// the lock.
UpToDate bring_up_to_date(Workspace& workspace, SyncOptions options);

}  // namespace envforge
