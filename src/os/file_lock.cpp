#include "os/file_lock.h"

#include "os/interrupt.h"

namespace envforge {

FileLock FileLock::wait(const fs::path& path, Mode mode, Reporter& reporter, std::string_view activity) {
  for (bool said = false;; said = true) {
    if (auto lock = attempt(path, mode)) return std::move(*lock);
    if (!said) reporter.note("Waiting for another envforge that is " + std::string(activity));
    interruptible_sleep(std::chrono::milliseconds(40));
  }
}

}  // namespace envforge
