// setuptools' two files. `extras` are the extras to add.
#pragma once

#include "project/dependencies.h"

namespace envforge::project {

void read_setup_cfg(const std::string& text, const Strings& extras, const fs::path& folder,
                    Dependencies& found);
/// Takes only the lists that are written out. The file is never run.
void read_setup_py(const std::string& text, const Strings& extras, const fs::path& folder,
                   Dependencies& found);

}  // namespace envforge::project
