#include "os/growing_files.h"

namespace envforge {

struct GrowingFiles::State {};

GrowingFiles::GrowingFiles(const fs::path& /*folder*/, Strings /*other_endings*/) {}
GrowingFiles::~GrowingFiles() = default;
void GrowingFiles::look() {}
std::map<std::string, GrowingFiles::Hashed> GrowingFiles::finish(const fs::path& /*tree*/) {
  return {};
}

}  // namespace envforge
