// Settings that come from a variable, or else from the user's config file, or else from the system's.
#pragma once

#include <optional>

#include "os/process.h"

namespace envforge {

struct Setting {
  std::string value;   ///< empty if it is set nowhere
  std::string origin;  ///< the variable or the file
};

Strings setting_names();
/// Returns the paths of the config files, with the user's before the system's.
std::vector<fs::path> config_files(const Environ& env);
/// `name` is the key in a file; the variable is ENVFORGE_NAME.
Setting find_setting(const Environ& env, const std::string& name);

/// How many rollbacks stay possible when an environment changes. It is absent if all do.
std::optional<unsigned> generations_to_keep(const Environ& env);

}  // namespace envforge
