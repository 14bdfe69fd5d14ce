// A build step may change the files of a package. Its results then hold only for that release of the package.
#pragma once

#include "generation/generation.h"
#include "manifest/steps.h"

namespace envforge {

/// Returns the steps that changed a package in `earlier` which is different in `entry`, each with the reason.
StringMap steps_on_changed_packages(const std::vector<manifest::Step>& steps, const Generation& earlier,
                                    const lock::Entry& entry, bool rebuilds_extensions);

}  // namespace envforge
