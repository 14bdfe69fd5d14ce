// A lock names no server, so the place of its files has to be asked for.
#pragma once

#include "clients/uv_run.h"

namespace envforge {

/// The URL or the path of each package's file, by the package's name, without credentials. `problem` gives
/// the indexes, the Python and the platform. It throws if a file is no longer there with its hash.
StringMap find_file_addresses(const Clients& clients, const Packages& packages, PipProblem problem);

}  // namespace envforge
