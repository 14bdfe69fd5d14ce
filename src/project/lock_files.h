// The locks of uv and Poetry. A lock lists packages for every system and every extra, so its versions become
// constraints, and only what the project asks for itself becomes a requirement.
#pragma once

#include "project/dependencies.h"

namespace envforge::project {

/// If `found` has no requirements yet, they are taken from the lock too.
void read_lock_file(const yaml::Node& root, const Strings& extras, const fs::path& folder,
                    Dependencies& found);

}  // namespace envforge::project
