#include "os/system_error.h"

#include <fmt/format.h>

#include <cerrno>

namespace envforge {

namespace {

bool means_full(int code) {
#ifdef EDQUOT
  if (code == EDQUOT) return true;
#endif
  return code == ENOSPC || code == EFBIG;
}

const char* next_step(int code) {
  if (means_full(code))
    return "free some space (`envforge gc` may help), or set ENVFORGE_HOME to a larger disk";
  switch (code) {
    case EACCES:
    case EPERM:
    case EROFS: return "check its owner and permissions, or choose a folder of your own";
    case ENOENT:
    case ENOTDIR:
    case EISDIR: return "check the path";
    default: return "check the disk and the path, then run the command again";
  }
}

}  // namespace

Error system_failure(std::string_view action, std::string_view subject, std::error_code code) {
  const int usual = code.default_error_condition().value();
  return failure(fmt::format("cannot {} {}: {}", action, subject, code.message()), next_step(usual),
                 means_full(usual) ? Fault::disk_full : Fault::other);
}

Error system_failure(std::string_view action, std::string_view subject, int code) {
  return system_failure(action, subject, std::error_code(code, std::generic_category()));
}

}  // namespace envforge
