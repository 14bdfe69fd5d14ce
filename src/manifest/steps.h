#pragma once

#include "util/yaml.h"

namespace envforge::manifest {

struct Step {
  std::string name;
  std::string run;
  Strings inputs;
  Strings needs;
};

/// The steps of a `build:` list, each after those that it needs.
std::vector<Step> read_steps(const yaml::Node& list);

}  // namespace envforge::manifest
