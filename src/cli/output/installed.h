// How the commands that may build a generation show what became of the environment.
#pragma once

#include "check/report_json.h"
#include "install/install.h"

namespace envforge::cli {

std::string format_installed(const Installed& installed, bool with_differences = true);
check::Json installed_json(const Installed& installed);

/// What to type in order to activate the environment at `path`.
std::string activation_command(const fs::path& path);

}  // namespace envforge::cli
