// The end of the environments that `run` makes by itself: for a script with inline metadata, and for --with.
#pragma once

#include "generation/environment.h"

namespace envforge {

/// The file in such an environment's folder under Home::ad_hoc() that has the path of its script.
constexpr const char* script_record = "script";

/// The environments that hold the packages of `run --with`. Users do not see these as environments.
bool is_for_one_command(const Home& home, const std::string& name);
/// The names of the user's environments, which are all but those.
Strings listed_names(const Home& home);
/// Those that no job uses, and that have not been used for `idle` if they are for --with, or for 30 days if
/// they are a script's. So are those whose script is gone.
Strings expired_environments(const Home& home, std::chrono::hours idle);
/// Removes one of them, with its manifest.
void remove_ad_hoc(const Home& home, const std::string& name, Reporter& reporter);

}  // namespace envforge
