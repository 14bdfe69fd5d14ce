#include "os/disk.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <set>

#include "os/disk_parts.h"
#include "os/system_error.h"

namespace envforge::disk {
namespace {

void must(int result, std::string_view action, const fs::path& path) {
  if (result != 0) throw system_failure(action, path.string(), errno);
}

std::uint64_t unwritten_kilobytes() {
  const Strings fields = words(try_read_file("/proc/meminfo").value_or(""));
  const auto dirty = std::ranges::find(fields, "Dirty:");
  return (fields.end() - dirty > 1 ? parse_number(dirty[1]) : std::nullopt).value_or(~0ULL);
}

}  // namespace

void copy_time(const File& from, const File& to) {
  struct stat info {};
  if (::fstat(from.descriptor(), &info) != 0) return;
  const std::array<timespec, 2> times{info.st_atim, info.st_mtim};
  ::futimens(to.descriptor(), times.data());
}

bool copy_ownership(const fs::path& from, const File& to) {
  const Owner owner = owner_of(from);
  struct stat now {};
  const bool is_same =
      ::fstat(to.descriptor(), &now) == 0 && now.st_uid == owner.user && now.st_gid == owner.group;
  if (!is_same && ::fchown(to.descriptor(), owner.user, owner.group) != 0) return false;
  // With an access list, the group's bits are the most that anyone on the list may do.
  constexpr const char* list_name = "system.posix_acl_access";
  std::array<char, 4096> list{};
  const ssize_t size = ::getxattr(from.c_str(), list_name, list.data(), list.size());
  if (size > 0) return ::fsetxattr(to.descriptor(), list_name, list.data(), size, 0) == 0;
  ::fremovexattr(to.descriptor(), list_name);
  // Some file systems have one mode for all files, and refuse to change it.
  ::fchmod(to.descriptor(), static_cast<mode_t>(permissions_of(from)));
  return true;
}

void overwrite(const fs::path& from, const fs::path& to) {
  File target(::open(to.c_str(), O_WRONLY | O_CLOEXEC), to);
  if (target.descriptor() < 0) throw system_failure("write", to.string(), errno);
  const std::string data = read_file(from);
  target.write(data);
  must(::ftruncate(target.descriptor(), static_cast<off_t>(data.size())), "write", to);
  target.sync();
}

void let_group_read(const fs::path& file, unsigned group) {
  // A list that the file has inherited from its folder would let others in too.
  ::removexattr(file.c_str(), "system.posix_acl_access");
  if (::chown(file.c_str(), static_cast<uid_t>(-1), group) == 0) ::chmod(file.c_str(), 0640);
}

bool hard_link(const fs::path& from, const fs::path& to) {
  return ::link(from.c_str(), to.c_str()) == 0;
}

void make_folders(const fs::path& folder) {
  std::error_code code;
  fs::create_directories(folder, code);
  if (code) throw system_failure("create the folder", folder.string(), code.value());
}

fs::path make_private_folder(const fs::path& parent, std::string_view prefix) {
  std::string name = parent / (std::string(prefix) + "XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) throw system_failure("create a folder in", parent.string(), errno);
  return name;
}

fs::path own_folder_in(const fs::path& parent) {
  fs::path folder = parent / ("envforge-" + std::to_string(::geteuid()));
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
    throw system_failure("create", folder.string(), errno);
  struct stat info {};
  must(::lstat(folder.c_str(), &info), "look at", folder);
  if (!S_ISDIR(info.st_mode) || info.st_uid != ::geteuid())
    throw failure(folder.string() + " is not a folder of your own",
                  "set TMPDIR to another folder on this machine's own disk");
  // A library may have made it, on the way to its cache.
  if ((info.st_mode & 077U) != 0) set_permissions(folder, fs::perms::owner_all);
  return folder;
}

void make_link(const fs::path& target, const fs::path& link) {
  make_folders(folder_of(link));
  must(::symlink(target.c_str(), link.c_str()), "create the link", link);
}

void replace_link(const fs::path& target, const fs::path& link) {
  const fs::path draft = beside(link, ".new");
  if (!link_target(draft).empty()) disk::remove(draft);
  make_link(target, draft);
  disk::rename(draft, link);
  sync_folder(folder_of(link));
}

bool reflink(const fs::path& from, const fs::path& to) {
  const File source = File::open(from);
  if (const File clone = create_like(from, to);
      ::ioctl(clone.descriptor(), FICLONE, source.descriptor()) == 0) {
    copy_time(source, clone);
    return true;
  }
  disk::remove(to);
  return false;
}

void set_permissions(const fs::path& path, fs::perms permissions) {
  must(::chmod(path.c_str(), static_cast<mode_t>(permissions)), "set the permissions of", path);
}

void try_touch(const fs::path& file) noexcept {
  ::utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
}

void make_read_only(const fs::path& file, bool executable) {
  must(::chmod(file.c_str(), executable ? 0555 : 0444), "protect", file);
}

void rename(const fs::path& from, const fs::path& to) {
  must(::rename(from.c_str(), to.c_str()), "put in place", to);
}

void move_file(const fs::path& from, const fs::path& to) {
  make_folders(folder_of(to));
  if (::rename(from.c_str(), to.c_str()) == 0) return;
  if (errno != EXDEV) throw system_failure("move", from.string(), errno);
  std::error_code code;
  fs::copy(from, to, fs::copy_options::copy_symlinks, code);
  if (code) throw system_failure("copy", from.string(), code.value());
  if (status_of(to).kind == FileStatus::Kind::file) File::open(to).sync();
  disk::remove(from);
}

bool exchange(const fs::path& a, const fs::path& b) {
  if (::renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0) return true;
  if (errno == EINVAL || errno == ENOSYS) return false;
  throw system_failure("replace", b.string(), errno);
}

void remove(const fs::path& path) {
  std::error_code code;
  fs::remove_all(path, code);
  if (code) throw system_failure("remove", path.string(), code.value());
}

void try_remove(const fs::path& path) noexcept {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

void remove_if_empty(const fs::path& folder) {
  ::rmdir(folder.c_str());
}

void sync_folder(const fs::path& folder) {
  File::open(folder).sync();
}

void sync_file_system(const fs::path& folder) {
  must(::syncfs(File::open(folder).descriptor()), "sync", folder);
}

void sync_tree(const fs::path& root) {
  const std::size_t count = count_files(root, 300);
  // syncfs also waits for other programs' data, so it pays only for many files, or on a quiet machine.
  if (count == 300 || (count > 80 && unwritten_kilobytes() < 20'000)) {
    sync_file_system(root);
    return;
  }
  std::set<fs::path> folders{root};
  for (const std::string& file : files_under(root)) {
    if (status_of(root / file).kind == FileStatus::Kind::file) File::open(root / file).sync();
    for (fs::path up = fs::path(file).parent_path(); !up.empty(); up = up.parent_path())
      folders.insert(root / up);
  }
  for (const fs::path& folder : folders) sync_folder(folder);
}

bool is_read_only(const fs::path& folder) {
  return ::access(folder.c_str(), W_OK) != 0;
}

std::uint64_t free_space(fs::path path) {
  while (!present(path)) path = folder_of(path);
  std::error_code code;
  const fs::space_info space = fs::space(path, code);
  if (code) throw system_failure("measure the free space of", path.string(), code.value());
  return space.available;
}

}  // namespace envforge::disk
