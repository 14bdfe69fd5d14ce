// What a folder under `pip` depends on, as far as that can be told without running its build script.
#pragma once

#include "manifest/manifest.h"
#include "os/files.h"

namespace envforge::project {

/// `base` is the manifest's folder. Locks store the digest, so the text that it is taken over must stay the
/// same.
manifest::FolderNeeds read_folder_needs(const manifest::Request& request, const fs::path& base);

}  // namespace envforge::project
