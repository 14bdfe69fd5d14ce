// The parts of Dependencies that deal with indexes and channels.
#pragma once

#include "project/dependencies.h"

namespace envforge::project {

/// envforge expands no variables in URLs, so ${USER}:${TOKEN}@ is taken out, and named. ~/.netrc can supply
/// those.
std::string without_variable_credentials(std::string text, Dependencies& found);

}  // namespace envforge::project
