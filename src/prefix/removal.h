#pragma once

#include "prefix/environment.h"

namespace envforge::prefix {

/// An exclusive hold on a generation, which no running job has. Absent if one does.
std::optional<FileLock> lock_if_unused(const Generation& generation);

/// Deletes a generation. Files that envforge and pip did not make are moved under rescued/ first.
void delete_generation(const Home& home, const Environment& environment, const Generation& generation,
                       Reporter& reporter);

/// Removes an environment. Returns how many generations stay until their running jobs end.
std::size_t remove_environment(const Home& home, const Environment& environment, Reporter& reporter);

}  // namespace envforge::prefix
