// Names for what forums tell people to export.
#pragma once

#include "manifest/manifest.h"
#include "util/yaml.h"

namespace envforge::manifest {

/// Adds the variables that a `settings:` map stands for, with the request's framework. Its `env` wins.
void add_settings(const yaml::Node& settings, Request& request);

}  // namespace envforge::manifest
