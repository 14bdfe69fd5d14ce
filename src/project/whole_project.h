// From a project's folder, with its files, its README and its code, to a manifest.
#pragma once

#include "project/code_needs.h"
#include "project/to_manifest.h"

namespace envforge::project {

struct WholeProject {
  fs::path folder;
  Discovered discovered;
  CodeNeeds needs{};
  Strings starts{};  ///< relative to the folder
};

WholeProject read_project(const fs::path& folder, const Strings& extras, std::optional<Date> as_of,
                          const plan::Matrix& matrix);

/// With `follows`, it names the project's dependency file in place of copying from it.
Imported manifest_for(const WholeProject& project, ManifestOptions options, bool follows,
                      const plan::Matrix& matrix);

}  // namespace envforge::project
