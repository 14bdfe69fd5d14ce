// Keeps the files that a build step made, so that a later generation can have them without running the step.
#pragma once

#include <map>

#include "os/files.h"

namespace envforge::build {

/// Maps the path of each file and link to a text that changes whenever the file does.
using Stamps = std::map<std::string, std::string>;

Stamps stamps_of(const fs::path& generation);
/// Returns the files that are new or different in `after`. A file that is gone gets an empty stamp.
Stamps changes_between(const Stamps& before, const Stamps& after);

/// Saves copies of these files now, because a later step may change them.
void keep_results(const fs::path& generation, const std::string& step, const Stamps& changes);
/// Copies a step's results, log and state from the generation `from` to the generation `to`.
void carry_results(const fs::path& from, const fs::path& to, const std::string& step, const Readers& readers);

}  // namespace envforge::build
