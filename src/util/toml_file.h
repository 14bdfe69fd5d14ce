#pragma once

#include "util/yaml.h"

namespace envforge {

/// Parses TOML into the same tree as YAML, whose accessors ignore the case of keys and give errors with the
/// line.
yaml::Node parse_toml(const std::string& text, const std::string& file);

}  // namespace envforge
