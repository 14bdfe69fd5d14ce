#include "os/system_error.h"

#include <fmt/format.h>

#include <cerrno>

namespace envforge {

namespace {

const char* next_step(int code) {
  switch (code) {
    case ENOSPC:
#ifdef EDQUOT
    case EDQUOT:
#endif
    case EFBIG: return "free some space (`envforge gc` may help), or set ENVFORGE_HOME to a larger disk";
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
  return failure(fmt::format("cannot {} {}: {}", action, subject, code.message()),
                 next_step(code.default_error_condition().value()));
}

bool is_disk_full(const Error& error) {
  return error.fix() == next_step(ENOSPC);
}

Error system_failure(std::string_view action, std::string_view subject, int code) {
  return system_failure(action, subject, std::error_code(code, std::generic_category()));
}

}  // namespace envforge
