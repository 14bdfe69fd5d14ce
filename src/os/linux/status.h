// Only for the files of this folder.
#pragma once

#include <sys/stat.h>

#include "os/files.h"

namespace envforge {

FileStatus to_status(const struct stat& info);

}  // namespace envforge
