// How a layer and its base come to look like one environment.
#pragma once

#include "activate/launch.h"

namespace envforge {

/// Has Python look for modules in the base after the layer's own. pip then sees those packages, and never
/// removes them. Returns the name of the file that it writes.
std::string add_base_to_python(const fs::path& site_packages, const fs::path& site_packages_of_base);

/// Shows the base's programs and data at the same paths in the layer, wherever that has nothing of its own. A
/// script is copied, so that it starts the layer's Python.
void link_to_base(const fs::path& root, const fs::path& base);

/// The variables that the base's compiler and conda packages have set.
std::vector<activate::Variable> variables_of_base(const fs::path& base, const StringMap& of_manifest);

}  // namespace envforge
