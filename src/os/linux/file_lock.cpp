#include "os/file_lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <cerrno>

#include "os/disk.h"
#include "os/interrupt.h"
#include "os/system_error.h"

namespace envforge {
namespace {

enum class Outcome { taken, busy, unsupported };

struct flock whole_file(FileLock::Mode mode) {
  struct flock range {};
  range.l_type = mode == FileLock::Mode::shared ? F_RDLCK : F_WRLCK;
  range.l_whence = SEEK_SET;
  return range;
}

/// Takes two kinds of lock. Only a record lock crosses the nodes of GPFS. flock works where record locks do
/// not, and it is all that the launcher in an environment of the first release takes. Both belong to the open
/// file, so where a file system turns one into the other, they do not exclude each other.
Outcome lock_both_ways(int descriptor, FileLock::Mode mode) {
  const bool has_flock =
      ::flock(descriptor, (mode == FileLock::Mode::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0;
  if (!has_flock && errno == EWOULDBLOCK) return Outcome::busy;
  struct flock range = whole_file(mode);
  if (::fcntl(descriptor, F_OFD_SETLK, &range) == 0) return Outcome::taken;
  if (errno == EAGAIN || errno == EACCES) return Outcome::busy;
  return has_flock ? Outcome::taken : Outcome::unsupported;
}

bool has_been_removed(const File& file) {
  struct stat info {};
  return ::fstat(file.descriptor(), &info) == 0 ? info.st_nlink == 0 : errno == ESTALE;
}

}  // namespace

std::optional<FileLock> FileLock::attempt(const fs::path& path, Mode mode) {
  for (;;) {
    disk::make_folders(path.parent_path());
    // An exclusive record lock needs a file that is open for writing.
    File file = File::append(path);
    const Outcome outcome = lock_both_ways(file.descriptor(), mode);
    if (outcome == Outcome::busy) return std::nullopt;
    if (outcome == Outcome::unsupported)
      throw failure(system_failure("lock", path.string(), errno).what(),
                    "set ENVFORGE_HOME to a file system that supports locks");
    // gc removes the lock files that are of no more use, while it holds them.
    if (!has_been_removed(file)) return FileLock(std::move(file));
  }
}

bool FileLock::is_held(const fs::path& path) {
  if (!present(path)) return false;
  const File file = File::open(path);
  struct flock range = whole_file(Mode::exclusive);
  if (::fcntl(file.descriptor(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK) return true;
  // To ask flock is to take the lock, and a job that started at that moment would be turned away. So the
  // kernel's list is read. It names a file by its device and its inode.
  struct stat info {};
  if (::fstat(file.descriptor(), &info) != 0) return false;
  const std::string name =
      fmt::format(" {:02x}:{:02x}:{} ", major(info.st_dev), minor(info.st_dev), info.st_ino);
  return contains(try_read_file("/proc/locks").value_or(""), name);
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
  return lock_both_ways(descriptor, FileLock::Mode::shared) != Outcome::busy;
}

}  // namespace envforge
