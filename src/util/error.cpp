#include "util/error.h"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace envforge {
namespace {

const char* next_step(int code) {
  switch (code) {
    case ENOSPC:
    case EFBIG:
    case EDQUOT: return "free some space (`envforge gc` may help), or set ENVFORGE_HOME to a larger disk";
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

Error failure(const std::string& message, std::string fix) {
  return {Exit::failed, message, std::move(fix)};
}
Error bad_input(const std::string& message, std::string fix) {
  return {Exit::bad_input, message, std::move(fix)};
}

Error system_failure(std::string_view action, std::string_view subject, int code) {
  return failure(fmt::format("cannot {} {}: {}", action, subject, std::generic_category().message(code)),
                 next_step(code));
}

void require_format(unsigned long found, unsigned long supported, std::string_view subject) {
  if (found > supported) {
    throw bad_input(fmt::format("{} has format {}, which is newer than this envforge reads (format {})",
                                subject, found, supported),
                    "upgrade envforge");
  }
}

}  // namespace envforge
