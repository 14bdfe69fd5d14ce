// The variables that the activation scripts of conda's packages set. They are found once, when a generation
// is built, so that they also reach programs that no shell has started.
#pragma once

#include "activate/launch.h"
#include "util/reporter.h"

namespace envforge {

/// Whether a file of a conda package sets variables when its environment is activated.
bool is_activation_file(std::string_view path);

/// Runs the scripts that the stack at `root` has. One that fails is named in a warning.
std::vector<activate::Variable> conda_variables(const fs::path& root, Reporter& reporter);

}  // namespace envforge
