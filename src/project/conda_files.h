// environment.yml, and the lists that conda and pip print.
#pragma once

#include "project/dependencies.h"

namespace envforge::project {

void read_environment_file(const std::string& text, const fs::path& file, Dependencies& found);

/// Whether the text is what `pip list` or `conda list` prints, with or without --export or --explicit.
bool is_package_list(const std::string& text);
void read_package_list(const std::string& text, const fs::path& folder, Dependencies& found);

}  // namespace envforge::project
