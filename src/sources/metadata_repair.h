// A few old wheels have a requirement that pip once let pass and uv refuses. An override can take its place.
#pragma once

#include "sources/uv_compile.h"

namespace envforge::sources {

/// Reads the wheel's own metadata, and puts the problem's overrides in place of the lines that cannot be
/// parsed. `release` is NAME==VERSION. Throws Unavailable, with the override to add, if one is missing.
FixedMetadata repair_metadata(const Clients& clients, const PipProblem& problem, const std::string& release,
                              const fs::path& interpreter);

}  // namespace envforge::sources
