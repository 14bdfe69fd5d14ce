#pragma once

#include "model/finding.h"
#include "os/process.h"
#include "util/version.h"

namespace envforge::doctor {

/// Looks in LD_LIBRARY_PATH and LD_PRELOAD for stub libraries, a wrong libcuda, and second copies of CUDA.
Findings examine_library_path(const Environ& env);

/// How to take one folder off a library path that has `folders`.
std::string path_without(Strings folders, const std::string& unwanted);

/// The command that puts a folder first among those in which programs look for libraries.
std::string command_to_put_first(const fs::path& folder);

}  // namespace envforge::doctor
