// A shell, a job or an editor may still be in a generation that has been replaced. What they change there
// belongs to the environment all the same.
#pragma once

#include "generation/edits.h"
#include "generation/environment.h"

namespace envforge {

/// What a new stack takes over from an earlier one.
struct Handover {
  Generation from;
  std::vector<PackageChange> packages{};
  std::vector<UserFile> files{};
};

/// The packages that were installed in other generations while `stack` was current. This is quick.
std::vector<Handover> late_packages(const Environment& environment, const Generation& stack);
/// The same with the files, of the generation before and of those that have been in use.
std::vector<Handover> late_changes(const Environment& environment, const Generation& stack);

}  // namespace envforge
