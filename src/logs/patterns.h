// What the patterns for errors and those for facts have in common.
#pragma once

#include <re2/re2.h>

#include "logs/wording.h"
#include "util/yaml.h"

namespace envforge::logs {

/// Replaces each <NAME> by that entry of `terms`.
std::string with_terms(std::string text, const yaml::Node& terms);

struct PatternMatch {
  std::size_t start;
  std::size_t end;
  Values values;  ///< of the named groups
};

std::vector<PatternMatch> matches_of(const RE2& pattern, std::string_view text);

/// Libraries write versions as 8902, 90100, 12040, 126 or "9, 1, 0". This gives the usual form of the value.
std::string dotted(const std::string& name, const std::string& value);

}  // namespace envforge::logs
