#pragma once

#include "util/yaml.h"

namespace envforge::manifest {

struct Step {
  std::string name;
  std::string run;
  Strings inputs;
  Strings needs;
};

/// Reads a `build:` list, and sorts it so that each step comes after those that it needs.
std::vector<Step> read_steps(const yaml::Node& list);

}  // namespace envforge::manifest
