// Keeps a user's own files under rescued/, before the place that has them is deleted or left behind.
#pragma once

#include "home/home.h"

namespace envforge {

/// Saves `files`, whose paths start at `root`, in a folder named OWNER-DETAIL. One that was saved for this
/// owner before is passed over. The originals stay. Returns a folder that has some of them, or an empty path
/// if there are no files.
fs::path rescue(const Home& home, const std::string& owner, const std::string& detail, const fs::path& root,
                Strings files);

}  // namespace envforge
