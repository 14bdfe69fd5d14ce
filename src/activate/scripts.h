#pragma once

#include "activate/launch.h"

namespace envforge::activate {

/// Returns the activation scripts and the modulefile of the generation at `root`, keyed by their paths in it.
std::map<std::string, std::string> scripts_for(const fs::path& root, const Launch& launch);

/// Those for Windows. They name no path, so the redirect folder has the same ones.
std::map<std::string, std::string> scripts_for_windows(const std::string& name);

}  // namespace envforge::activate
