// What a step made in a generation, kept so that a later one can have it without running the step.
#pragma once

#include <map>

#include "os/files.h"

namespace envforge::build {

/// A stamp for each file and link, which changes when it does.
using Stamps = std::map<std::string, std::string>;

Stamps stamps_of(const fs::path& generation);
/// Those of `after` that `before` lacks or has otherwise; an empty stamp for those that are gone.
Stamps changes_between(const Stamps& before, const Stamps& after);

/// Copies these files aside, as they are now: a later step may change them.
void keep_results(const fs::path& generation, const std::string& step, const Stamps& changes);
/// Gives `to` the results, log and state that the step has in `from`.
void carry_results(const fs::path& from, const fs::path& to, const std::string& step);

}  // namespace envforge::build
