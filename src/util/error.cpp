#include "util/error.h"

#include <fmt/format.h>

namespace envforge {

Error failure(const std::string& message, std::string fix, Fault fault) {
  return {ErrorKind::failed, message, std::move(fix), fault};
}

Error bad_input(const std::string& message, std::string fix) {
  return {ErrorKind::bad_input, message, std::move(fix)};
}

void require_format(std::uint64_t found, std::uint64_t supported, std::string_view file) {
  if (found <= supported) return;
  throw NewerFormat(ErrorKind::bad_input,
                    fmt::format("{} has format {}, which is newer than this envforge reads (format {})", file,
                                found, supported),
                    "upgrade envforge");
}

}  // namespace envforge
