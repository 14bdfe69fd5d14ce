#pragma once

#include "generation/environment.h"
#include "workspace/workspace.h"

namespace envforge {

/// The current generation of the environment that was made from the base's manifest. The shared store's home
/// is looked in first, and then this one. `layer` is the manifest that names the base.
std::optional<Generation> installed_base(Workspace& workspace, const manifest::Base& base,
                                         const fs::path& layer);

}  // namespace envforge
