#pragma once

#include "pipeline/fetching.h"
#include "pipeline/hosts.h"
#include "pipeline/install.h"

namespace envforge::pipeline {

struct CreateOptions {
  fs::path manifest{};  ///< empty for envforge.yaml
  fs::path bundle{};
  std::string name{};  ///< empty for the manifest's own
  fs::path prefix{};
  bool locked = false;
  bool relax = false;
  /// Another command needs the environment up to date. It keeps its host and its mirror, and little is said.
  bool is_implicit = false;
  HostOptions hosts;
  SourceOptions sources;
  InstallOptions install;
};

/// Makes an environment from a manifest or a bundle, or brings it up to date.
Installed create(Workspace& workspace, const CreateOptions& options);

/// Runs the build steps of the environment `options.name` that are out of date. If its manifest has been
/// edited, this is the same as `create`.
Installed run_build_steps(Workspace& workspace, const CreateOptions& options);

}  // namespace envforge::pipeline
