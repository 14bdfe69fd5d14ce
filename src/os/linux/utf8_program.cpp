#include "os/utf8_program.h"

namespace envforge {

fs::path utf8_program(const fs::path& program, const fs::path& /*folder*/) {
  return program;
}

}  // namespace envforge
