#include "os/file_lock.h"

#include <fmt/format.h>

#include "os/conventions.h"
#include "os/disk.h"
#include "os/windows/win32.h"

namespace envforge {
namespace {

/// A lock keeps others from reading what it covers, so it covers one byte far past the file's end.
bool lock_far_byte(int descriptor, FileLock::Mode mode) {
  OVERLAPPED position{};
  position.Offset = 0x7fff'0000;
  const DWORD flags =
      LOCKFILE_FAIL_IMMEDIATELY | (mode == FileLock::Mode::exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0);
  return ::LockFileEx(win32::handle_of(descriptor), flags, 0, 1, 0, &position) != 0;
}

bool was_busy() {
  return ::GetLastError() == ERROR_LOCK_VIOLATION;
}

}  // namespace

std::optional<FileLock> FileLock::attempt(const fs::path& path, Mode mode) {
  for (;;) {
    disk::make_folders(path.parent_path());
    File file = File::append(path);
    if (!lock_far_byte(file.descriptor(), mode)) {
      if (was_busy()) return std::nullopt;
      throw failure(win32::last_failure("lock", path).what(),
                    "set ENVFORGE_HOME to a file system that supports locks");
    }
    // gc removes the lock files that are of no more use, while it holds them.
    FILE_STANDARD_INFO info{};
    if (::GetFileInformationByHandleEx(win32::handle_of(file), FileStandardInfo, &info, sizeof info) == 0 ||
        (info.DeletePending == 0 && info.NumberOfLinks > 0))
      return FileLock(std::move(file));
  }
}

bool FileLock::is_held(const fs::path& path) {
  return present(path) && !lock_far_byte(File::open(path).descriptor(), Mode::exclusive) && was_busy();
}

// Windows cannot lock a folder, so a file in the user's TEMP stands for it.
FileLock FileLock::wait_for_folder(const fs::path& folder, Reporter& reporter, std::string_view activity) {
  const std::string name =
      fmt::format("envforge-{:x}.lock", std::hash<std::string>()(lower(real_path(folder).native())));
  return wait(temporary_folder(current_environ()) / name, Mode::exclusive, reporter, activity);
}

bool hold_shared(int descriptor) {
  return lock_far_byte(descriptor, FileLock::Mode::shared) || !was_busy();
}

}  // namespace envforge
