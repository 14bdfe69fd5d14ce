#pragma once

#include "clients/locations.h"
#include "lock/lock.h"
#include "manifest/manifest.h"
#include "os/files.h"
#include "util/reporter.h"

namespace envforge {

/// Call this before any folder under `pip` is built. It throws if a folder names an index, or binds a build
/// tool to a place, that the manifest lacks, since a stranger's package of a private name could then be
/// taken.
void require_places_of_folders(const manifest::Request& request, const Locations& locations);

/// An index that has none of the packages is often a mistyped one, and then PyPI has been asked for its
/// names.
void warn_of_idle_indexes(const lock::Entry& entry, const manifest::Request& request, Reporter& reporter);

/// A folder under `pip` may say in its pyproject.toml where its own dependencies come from. The solver
/// follows only the manifest, so this throws if it has taken one of those from PyPI. `project` is the
/// manifest's folder.
void require_bindings_kept(const lock::Entry& entry, const manifest::Request& request,
                           const fs::path& project);

}  // namespace envforge
