// What a script says that it needs, in the form of PEP 723.
#pragma once

#include "project/dependencies.h"

namespace envforge::project {

/// The TOML in the script's `# /// script` block. It is absent if there is no such block. Each line keeps its
/// number.
std::optional<std::string> inline_metadata(const std::string& script, const std::string& file);
void read_inline_metadata(const std::string& toml, const fs::path& file, Dependencies& found);

}  // namespace envforge::project
