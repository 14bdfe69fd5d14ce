#include "os/disk.h"

#include <fmt/format.h>

#include <random>

#include "os/disk_parts.h"
#include "os/file_in_use.h"
#include "os/interrupt.h"
#include "os/thread_pool.h"
#include "os/windows/win32.h"

namespace envforge::disk {
namespace {

using win32::handle_of;
using win32::last_failure;
using win32::long_path;

/// Only Windows 10 on NTFS can take a name away while the file is open, or delete one name of a read-only
/// file.
bool delete_at_once(const File& file) {
  constexpr auto disposition_with_flags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(21);
  constexpr DWORD delete_file = 1, posix_semantics = 2, ignore_read_only = 0x10;
  DWORD flags = delete_file | posix_semantics | ignore_read_only;
  return ::SetFileInformationByHandle(handle_of(file), disposition_with_flags, &flags, sizeof flags) != 0;
}

/// Removes a file, a link or an empty folder.
bool remove_one(const fs::path& path) {
  {
    const File file = win32::open_shared(path, DELETE, OPEN_EXISTING,
                                         FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
    if (file.descriptor() < 0) return win32::was_absent();
    if (delete_at_once(file)) return true;
    const DWORD error = ::GetLastError();
    if (error != ERROR_INVALID_PARAMETER && error != ERROR_NOT_SUPPORTED && error != ERROR_INVALID_FUNCTION)
      return false;
  }
  const std::wstring name = long_path(path);
  if (is_folder(path)) return ::RemoveDirectoryW(name.c_str()) != 0;
  ::SetFileAttributesW(name.c_str(), FILE_ATTRIBUTE_NORMAL);
  return ::DeleteFileW(name.c_str()) != 0;
}

/// It goes on past files that are in use, and notes the first. After that one it waits for no other.
void remove_entry(const fs::path& path, bool is_folder, std::optional<Error>& in_use) {
  for (const win32::FolderEntry& entry :
       is_folder ? win32::entries_of(path) : std::vector<win32::FolderEntry>())
    remove_entry(path / entry.name, entry.is_folder, in_use);
  if (in_use) {
    remove_one(path);
  } else if (!win32::with_patience([&] { return remove_one(path); })) {
    const DWORD code = ::GetLastError();
    if (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION) throw last_failure("remove", path);
    in_use = last_failure("remove", path);
  }
}

void set_read_only(const fs::path& file, bool read_only) {
  if (::SetFileAttributesW(long_path(file).c_str(),
                           read_only ? FILE_ATTRIBUTE_READONLY : FILE_ATTRIBUTE_NORMAL) == 0)
    throw last_failure("set the permissions of", file);
}

bool move_name(const fs::path& from, const fs::path& to, DWORD flags) {
  return win32::with_patience([&] {
    return ::MoveFileExW(long_path(from).c_str(), long_path(to).c_str(), flags | MOVEFILE_WRITE_THROUGH) != 0;
  });
}

/// Windows syncs only a file that is open for writing. A file with several names comes from the store, which
/// has synced it.
void sync_file(const fs::path& path) {
  if (const FileStatus status = status_of(path);
      status.kind != FileStatus::Kind::file || !status.has_one_name())
    return;
  const bool is_protected = (permissions_of(path) & fs::perms::owner_write) == fs::perms::none;
  if (is_protected) set_read_only(path, false);
  File file = win32::open_shared(path, GENERIC_WRITE);
  if (is_protected) set_read_only(path, true);
  // A program that is running cannot be opened, and was synced before it started.
  if (file.descriptor() >= 0) file.sync();
}

}  // namespace

void copy_time(const File& from, const File& to) {
  FILETIME written{};
  if (::GetFileTime(handle_of(from), nullptr, nullptr, &written) != 0)
    ::SetFileTime(handle_of(to), nullptr, nullptr, &written);
}

void let_group_read(const fs::path& /*file*/, unsigned /*group*/) {}

bool hard_link(const fs::path& from, const fs::path& to) {
  return ::CreateHardLinkW(long_path(to).c_str(), long_path(from).c_str(), nullptr) != 0;
}

void make_folders(const fs::path& folder) {
  if (is_folder(folder)) return;
  if (folder.has_parent_path() && folder.parent_path() != folder) make_folders(folder.parent_path());
  if (::CreateDirectoryW(long_path(folder).c_str(), nullptr) != 0) return;
  const Error error = last_failure("create the folder", folder);
  if (!is_folder(folder)) throw Error(error);
}

// The folder takes its parent's permissions. Those of a user's profile and of their TEMP keep other users
// out.
fs::path make_private_folder(const fs::path& parent, std::string_view prefix) {
  for (std::random_device random;;) {
    fs::path folder = parent / fmt::format("{}{:06x}", prefix, random() & 0xffffffU);
    if (::CreateDirectoryW(long_path(folder).c_str(), nullptr) != 0) return folder;
    if (::GetLastError() != ERROR_ALREADY_EXISTS) throw last_failure("create a folder in", parent);
  }
}

fs::path own_folder_in(const fs::path& parent) {
  // Each user of Windows has a temporary folder of their own.
  make_folders(parent / "envforge-own");
  return parent / "envforge-own";
}

void make_link(const fs::path& /*target*/, const fs::path& link) {
  throw failure(fmt::format("cannot create {}: it is a symbolic link, and those need a privilege on Windows",
                            link.string()),
                "use a package that was made for Windows, or use envforge under WSL2");
}

void replace_link(const fs::path& target, const fs::path& link) {
  make_link(target, link);
}

bool reflink(const fs::path& /*from*/, const fs::path& /*to*/) {
  return false;
}

// A file takes the permissions of its folder.
bool copy_ownership(const fs::path& /*from*/, const File& /*to*/) {
  return true;
}

void overwrite(const fs::path& from, const fs::path& to) {
  disk::rename(from, to);
}

void set_permissions(const fs::path& path, fs::perms permissions) {
  if (!is_folder(path)) set_read_only(path, (permissions & fs::perms::owner_write) == fs::perms::none);
}

void try_touch(const fs::path& file) noexcept {
  FILETIME now{};
  ::GetSystemTimeAsFileTime(&now);
  ::SetFileTime(handle_of(win32::open_shared(file, FILE_WRITE_ATTRIBUTES)), nullptr, nullptr, &now);
}

void make_read_only(const fs::path& file, bool /*executable*/) {
  set_read_only(file, true);
}

void rename(const fs::path& from, const fs::path& to) {
  // Windows does not replace a read-only file.
  if (is_file(to)) set_read_only(to, false);
  if (!move_name(from, to, is_folder(from) ? 0 : MOVEFILE_REPLACE_EXISTING))
    throw last_failure("put in place", to);
}

void move_file(const fs::path& from, const fs::path& to) {
  make_folders(folder_of(to));
  if (!move_name(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_COPY_ALLOWED))
    throw last_failure("move", from);
}

bool exchange(const fs::path& /*a*/, const fs::path& /*b*/) {
  return false;
}

void remove(const fs::path& path) {
  const FileStatus::Kind kind = status_of(path).kind;
  std::optional<Error> in_use;
  if (kind != FileStatus::Kind::absent) remove_entry(path, kind == FileStatus::Kind::folder, in_use);
  if (in_use) throw FileInUse(*in_use);
}

void try_remove(const fs::path& path) noexcept {
  try {
    disk::remove(path);
  } catch (const Error&) {
    // gc takes what is left.
  }
}

void remove_if_empty(const fs::path& folder) {
  ::RemoveDirectoryW(long_path(folder).c_str());
}

// NTFS writes changes of names to its journal in order, and every rename here waits for that.
void sync_folder(const fs::path& /*folder*/) {}

// Syncing a whole volume needs an administrator.
void sync_file_system(const fs::path& folder) {
  sync_tree(folder);
}

void sync_tree(const fs::path& root) {
  const Strings files = files_under(root);
  // Each sync waits for the disk, which can serve many at once.
  ThreadPool(files.size() > 100 ? 16 : 0).for_each(files.size(), [&](std::size_t i) {
    throw_if_interrupted();
    sync_file(root / files[i]);
  });
}

bool is_read_only(const fs::path& folder) {
  return win32::open_shared(folder, FILE_ADD_FILE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS).descriptor() <
         0;
}

std::uint64_t free_space(fs::path path) {
  while (!is_folder(path) && folder_of(path) != path) path = folder_of(path);
  ULARGE_INTEGER available{};
  if (::GetDiskFreeSpaceExW(long_path(path / "").c_str(), &available, nullptr, nullptr) == 0)
    throw last_failure("measure the free space of", path);
  return available.QuadPart;
}

}  // namespace envforge::disk
