// Writes the folder envs/NAME on Windows, which activate/redirect_folder.h explains. The caller must hold the
// environment's lock.
#pragma once

#include "os/files.h"

namespace envforge {

/// Whether envforge has made the folder, or has begun to.
bool is_redirect_folder(const fs::path& folder);
/// Makes the generation current in one step.
void switch_redirect_folder(const fs::path& redirect, const fs::path& generation);
/// Gives the folder a launcher for each of the generation's programs, the activation scripts and pyvenv.cfg.
void show_programs(const fs::path& redirect, const fs::path& generation);
/// Gives the folder the current generation's programs and its cuda folder, and repairs what is damaged there.
void refresh_redirect_folder(const fs::path& redirect);
/// Removes what envforge has put there. A program that is running stays until the next call.
void remove_redirect_folder(const fs::path& redirect);

}  // namespace envforge
