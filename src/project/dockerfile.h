#pragma once

#include "project/dependencies.h"

namespace envforge::project {

/// Reads FROM, ARG, ENV, WORKDIR and RUN. Files that the commands name are looked for under `folder`.
void read_dockerfile(const std::string& text, const fs::path& folder, Dependencies& found);

}  // namespace envforge::project
