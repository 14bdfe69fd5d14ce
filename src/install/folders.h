// A package that was built from a folder is built again once that folder has changed. Extensions have a key
// in the store for that, so they are left out here.
#pragma once

#include "clients/locations.h"
#include "generation/generation.h"

namespace envforge {

/// Call it after the build, which may itself write files there, such as one with the version.
void record_folders(const Generation& stack, const lock::Entry& entry, const Locations& locations);

/// The packages whose folders are no longer as recorded. One that is gone has not changed.
Strings changed_folders(const Generation& stack);

}  // namespace envforge
