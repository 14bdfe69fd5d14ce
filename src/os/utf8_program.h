#pragma once

#include "os/files.h"

namespace envforge {

/// Returns a form of another project's program that takes file names as UTF-8. On Linux that is the program
/// itself. On Windows it is a copy in `folder`, which is made once.
fs::path utf8_program(const fs::path& program, const fs::path& folder);

}  // namespace envforge
