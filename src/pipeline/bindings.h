#pragma once

#include "lock/lock.h"
#include "manifest/manifest.h"
#include "os/files.h"
#include "util/reporter.h"

namespace envforge::pipeline {

/// A folder under `pip` may say in its pyproject.toml where its own dependencies come from. The solver
/// follows only the manifest, so this throws if it has taken one of those from PyPI. `project` is the
/// manifest's folder.
void require_bindings_kept(const lock::Entry& entry, const manifest::Request& request,
                           const fs::path& project, Reporter& reporter);

}  // namespace envforge::pipeline
