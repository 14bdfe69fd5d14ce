#pragma once

#include "generation/environment.h"
#include "plan/serving.h"
#include "workspace/workspace.h"

namespace envforge {

/// An environment, or a manifest with its lock, for the commands that take either and change neither.
struct LockedSubject {
  std::string name;
  manifest::Manifest manifest;
  lock::Lock lock;
  plan::ServedStacks installed{};  ///< empty for a manifest
};

LockedSubject open_locked_environment(Workspace& workspace, const Environment& environment);
/// `given` is an environment's name, or else a path.
LockedSubject open_locked_subject(Workspace& workspace, const std::string& given);
/// It throws unless the manifest's lock is current.
LockedSubject open_locked_manifest(Workspace& workspace, const fs::path& manifest);

}  // namespace envforge
