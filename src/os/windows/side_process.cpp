#include "os/side_process.h"

#include "util/error.h"

namespace envforge {

SideProcess::SideProcess(const Strings& argv, const Environ& /*env*/, const fs::path& /*log*/) {
  throw failure(argv.at(0) + " cannot be run beside a job on Windows", "use envforge under WSL2");
}

SideProcess::~SideProcess() = default;

bool SideProcess::has_ended() {
  return pid_ < 0;
}

void SideProcess::interrupt(std::chrono::milliseconds /*patience*/) {}

}  // namespace envforge
