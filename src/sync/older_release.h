// No table knows every name that a release has removed, so older releases are tried.
#pragma once

#include "supply/supplier.h"
#include "sync/project_trial.h"

namespace envforge {

/// Finds the newest release of an installed package that has all of `wanted`, and also all that the code
/// finds in the installed one. The result is the release after it, or empty if there is none.
std::string first_release_without(const InstalledPackage& package, const std::vector<code::Use>& wanted,
                                  ProjectTrial& tried, const manifest::Request& request,
                                  const plan::Matrix& matrix, Supplier& supplier);

}  // namespace envforge
