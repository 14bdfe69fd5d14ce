// Copying installed packages from one stack to the next, with no installer.
#pragma once

#include "audit/audit.h"
#include "model/package.h"

namespace envforge {

void copy_distribution(const audit::Distribution& distribution, const fs::path& from, const fs::path& to);
/// It throws if `from` lacks one of them.
void copy_packages(const Packages& packages, const fs::path& from, const fs::path& to);

}  // namespace envforge
