#include "os/file_lock.h"

#include <sys/file.h>

#include <cerrno>

#include "os/disk.h"
#include "os/interrupt.h"
#include "os/system_error.h"

namespace envforge {

std::optional<FileLock> FileLock::attempt(const fs::path& path, Mode mode) {
  disk::make_folders(path.parent_path());
  // NFS grants an exclusive lock only on a file that is open for writing.
  File file = File::append(path);
  if (::flock(file.descriptor(), (mode == Mode::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0)
    return FileLock(std::move(file));
  if (errno == EWOULDBLOCK) return std::nullopt;
  throw failure(system_failure("lock", path.string(), errno).what(),
                "set ENVFORGE_HOME to a file system that supports locks");
}

FileLock FileLock::wait(const fs::path& path, Mode mode, Reporter& reporter, std::string_view activity) {
  for (bool said = false;; said = true) {
    if (auto lock = attempt(path, mode)) return std::move(*lock);
    if (!said) reporter.note("Waiting for another envforge that is " + std::string(activity));
    interruptible_sleep(std::chrono::milliseconds(40));
  }
}

FileLock FileLock::wait_for_folder(const fs::path& folder, Reporter& reporter, std::string_view activity) {
  File file = may_list(folder) ? File::open(folder) : File();
  // A project may lie on a file system that has no locks, and must work there too.
  for (bool said = false; ::flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       said = true) {
    if (!said) reporter.note("Waiting for another envforge that is " + std::string(activity));
    interruptible_sleep(std::chrono::milliseconds(40));
  }
  return FileLock(std::move(file));
}

bool hold_shared(int descriptor) {
  // A node with no lock service must still be able to run jobs.
  return ::flock(descriptor, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace envforge
