// The one way from a project to its environment. `create`, `add`, `drop`, `update` and `run` all take it.
#pragma once

#include "install/install.h"
#include "sync/package_edits.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"

namespace envforge {

struct SyncOptions {
  fs::path manifest{};
  std::string name{};  ///< empty for the project's own
  fs::path prefix{};
  bool locked = false;
  bool relax = false;
  bool is_from_bundle = false;  ///< which need not hold the code
  /// The user has not asked for the environment to be made. So it keeps its hosts and its mirror, and little
  /// is said.
  bool is_implicit = false;
  HostOptions hosts;
  SourceOptions sources;
  InstallOptions install;
  /// With an edit, the manifest, the lock and the environment change together, or not at all.
  std::optional<PackageEdit> edit{};

  [[nodiscard]] bool tries_code() const {
    return !install.dry_run && !is_from_bundle && install.check != InstallOptions::Check::never;
  }
};

struct Synced {
  Installed installed;
  manifest::Manifest manifest;
  host::Host host;  ///< the one whose stack `installed` describes
  lock::Lock old_lock;
  lock::Lock lock;
  Strings edits;  ///< what has changed in the manifest, in sentences
};

Synced sync_project(Workspace& workspace, const SyncOptions& options);

}  // namespace envforge
