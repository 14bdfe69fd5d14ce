// On Linux, envs/NAME is a link to the current generation. Windows lets only administrators make such links,
// and cannot replace a junction in one rename. So there envs/NAME is a real folder, the redirect folder. Its
// programs pass each call on to the current generation.
#pragma once

#include "os/files.h"

namespace envforge::activate {

/// The empty file among its records whose name ends with the current generation's number. One rename
/// changes it, even while others look. It is empty if there is none.
fs::path current_marker(const fs::path& redirect);
fs::path marker_for(const fs::path& redirect, const fs::path& generation);
/// The current generation, or an empty path if the folder is not one.
fs::path generation_behind(const fs::path& redirect);
/// A project's folder for editors is made like a redirect folder. This file in it names the environment to
/// which its programs pass each call on.
fs::path shown_environment_record(const fs::path& editor_folder);
/// The generation or environment whose programs act for those in the folder. It is empty if there is none.
fs::path folder_behind(const fs::path& folder);

}  // namespace envforge::activate
