// Reads a whole project: which of its files to follow, and when it was last worked on.
#pragma once

#include "model/library.h"
#include "os/process.h"
#include "project/dependencies.h"
#include "util/date.h"

namespace envforge::project {

struct Discovered {
  Dependencies dependencies;
  Strings explanation;  ///< which files were taken and why, in sentences
};

/// Throws if the folder has no dependency file.
Discovered discover(const fs::path& folder, const Strings& extras, const Libraries& libraries);

/// The day of the last commit that touched the folder. It is absent if git does not know the folder.
std::optional<Date> last_commit_date(const fs::path& folder, Environ env);

}  // namespace envforge::project
