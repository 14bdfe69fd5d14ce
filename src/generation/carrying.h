// Takes the files that a user has edited or added from an earlier stack into a new one.
#pragma once

#include "generation/late_changes.h"

namespace envforge {

struct CarriedFile {
  std::string path;
  UserFile::Kind kind;
  std::string obstacle;  ///< why it was not carried; it is empty if it was
};

/// Call it once `to` has its listing and its packages. An edit is carried if its package has the same
/// version, and the same original, in both. A file that was added is carried if its place is free, and its
/// package, if it has one, is the same.
std::vector<CarriedFile> carry_files(const Handover& handover, const Generation& to);

/// Under release 0.1.0, what was written beside a conda package went into the store. Copies that into `to`,
/// and returns its paths there.
Strings carry_files_from_store(const Generation& from, const Generation& to);

}  // namespace envforge
