// Where a project starts.
#pragma once

#include "code/project_code.h"
#include "project/readme.h"

namespace envforge::project {

struct Starts {
  std::vector<code::Start> files;
  bool has_console_scripts = false;
};

/// The scripts that the README runs, the console scripts, and the scripts and packages at the top. A project
/// that has no script among those starts from the scripts in its folders, or else from its notebooks.
Starts find_starts(const code::SourceTree& tree, const Readme& readme);

}  // namespace envforge::project
