// Reads a whole project: which of its files to follow, and when it was last worked on.
#pragma once

#include "model/library.h"
#include "os/process.h"
#include "project/dependencies.h"
#include "project/readme.h"
#include "util/date.h"

namespace envforge::project {

struct Discovered {
  Dependencies dependencies{};
  std::string file_to_follow{};  ///< the one that was taken, unless that is a README or a Dockerfile
  std::string taken{};
  Strings explanation{};  ///< which files were taken and why, in sentences
};

/// The result has no packages if no file lists any.
Discovered discover(const fs::path& folder, const Readme& readme, const Strings& extras,
                    const Libraries& libraries);

/// The day of the last commit that touched the folder. It is absent if git does not know the folder.
std::optional<Date> last_commit_date(const fs::path& folder, Environ env);

}  // namespace envforge::project
