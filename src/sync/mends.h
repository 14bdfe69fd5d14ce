#pragma once

#include <functional>

#include "manifest/editor.h"
#include "supply/supplier.h"
#include "sync/project_trial.h"

namespace envforge {

/// The changes to the manifest that may give the code what the trial has found it to lack. The supplier is
/// opened only if older releases have to be tried. The values in `attempted` are not given again.
std::vector<manifest::Amendment> mends_for(ProjectTrial& tried, const Strings& attempted,
                                           const manifest::Request& request, const plan::Matrix& matrix,
                                           const std::function<Supplier()>& open_supplier);

}  // namespace envforge
