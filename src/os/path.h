#pragma once

#include <filesystem>

#ifdef _WIN32
#include "os/windows/path.h"

namespace envforge::fs {
using path = WindowsPath;
using std::filesystem::perms;
}  // namespace envforge::fs
#else
namespace envforge {
namespace fs = std::filesystem;
}  // namespace envforge
#endif
