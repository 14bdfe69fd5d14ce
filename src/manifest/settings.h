// The `settings:` key, which gives plain names to the variables that forums tell people to export.
#pragma once

#include "manifest/manifest.h"
#include "util/yaml.h"

namespace envforge::manifest {

/// Adds the variables that a `settings:` map means for the request's framework. A variable that is in its
/// `env` already stays.
void add_settings(const yaml::Node& settings, const Libraries& libraries, Request& request);

}  // namespace envforge::manifest
