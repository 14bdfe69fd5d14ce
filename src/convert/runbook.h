#pragma once

#include "lock/lock.h"
#include "plan/matrix.h"

namespace envforge::convert {

/// One of the lab's own machines.
struct Machine {
  host::Host host;
  std::optional<Choice> choice;  ///< absent if no entry fits it
};

/// Returns a Markdown page that tells a colleague what to install. An entry that has been planned but not
/// locked has no packages. The manifest must have no secrets. `fits_lock` says that the lock is current
/// without them.
std::string format_runbook(const manifest::Manifest& manifest, const std::string& file,
                           const std::vector<lock::Entry>& entries, const std::vector<Machine>& machines,
                           const plan::Matrix& matrix, bool fits_lock);

}  // namespace envforge::convert
