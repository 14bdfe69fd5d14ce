#pragma once

#include "generation/environment.h"

namespace envforge {

/// Locks a generation so that no job can start in it. Returns nothing if a job is using it.
std::optional<FileLock> lock_if_unused(const Generation& generation);

/// Deletes a generation. What the user has changed or added there is saved under rescued/ first.
void delete_generation(const Home& home, const Environment& environment, const Generation& generation,
                       Reporter& reporter);

/// Removes an environment. Returns how many generations stay until their running jobs end.
std::size_t remove_environment(const Home& home, const Environment& environment, Reporter& reporter);

}  // namespace envforge
