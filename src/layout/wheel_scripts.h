// The programs that a wheel puts into bin/.
#pragma once

#include "os/files.h"

namespace envforge {

/// The text of each script that an entry_points.txt asks for, by its name. `series` is such as 3.12.
StringMap entry_point_scripts(std::string_view entry_points, const fs::path& python,
                              const std::string& series);

/// Makes a script that starts with the placeholder `#!python` run with `python`.
std::string with_interpreter(std::string_view script, const fs::path& python);

}  // namespace envforge
