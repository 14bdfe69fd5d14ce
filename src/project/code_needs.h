// Completes what a project's files list with what its code shows.
#pragma once

#include "code/project_code.h"
#include "manifest/editor.h"
#include "plan/matrix.h"
#include "project/discover.h"
#include "project/starts.h"

namespace envforge::project {

/// The packages that the tables know to have a module or a name, with the one to add first. A GPU package
/// goes by the name that gets the build for the stack.
Strings packages_for(const std::string& name, const code::Tables& tables, const plan::Matrix& matrix);
/// The item of `pip` that installs one of the project's folders.
std::string item_for_folder(const std::string& folder, bool is_editable);

struct CodeNeeds {
  std::string framework;  ///< the one that most of the code imports, if any
  std::vector<manifest::Amendment> amendments;
  bool shows_gpu_use = false;  ///< even if no package does
};

struct ProjectFacts {
  const code::SourceTree& tree;
  const code::ProjectCode& code;
  const Starts& starts;
  const Readme& readme;
  std::optional<Date> as_of;
};

/// Adds to `discovered` what the code needs and the project's files do not list, and names under `left` what
/// it does not add.
CodeNeeds add_code_needs(const ProjectFacts& project, const code::Tables& tables, const plan::Matrix& matrix,
                         Discovered& discovered);

}  // namespace envforge::project
