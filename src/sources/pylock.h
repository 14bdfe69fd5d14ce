// The PEP 751 lock that uv writes.
#pragma once

#include "model/package.h"

namespace envforge::sources {

/// Takes the most specific of the wheels that uv lists for each package, or its source archive if it has no
/// wheel.
Packages parse_pylock(std::string_view text);
/// Writes a pylock.toml with only names and versions, which uv then prefers.
std::string format_preferences(const Packages& packages);

}  // namespace envforge::sources
