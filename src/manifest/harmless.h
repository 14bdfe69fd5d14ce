// What a stranger's manifest may do unasked. The data is manifests/consent/lists.yaml.
#pragma once

#include "util/text.h"

namespace envforge::manifest {

/// Whether a variable under `env` is known to do no more than tune a program.
bool is_harmless_variable(const std::string& name, const std::string& value);
/// Whether no package may hide the system's program of this name.
bool is_system_program(const std::string& name);

}  // namespace envforge::manifest
