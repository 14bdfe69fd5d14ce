#include "os/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "os/linux/status.h"
#include "os/system_error.h"

namespace envforge {
namespace {

File open_with(const fs::path& path, int flags, unsigned mode, std::string_view action) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  if (descriptor < 0) throw system_failure(action, path.string(), errno);
  return {descriptor, path};
}

}  // namespace

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const fs::path& path) {
  return open_with(path, O_RDONLY, 0, "read");
}
File File::standard_input() {
  return {::dup(STDIN_FILENO), "the standard input"};
}

File File::create(const fs::path& path, unsigned mode) {
  return open_with(path, O_WRONLY | O_CREAT | O_EXCL, mode, "create");
}
File File::append(const fs::path& path) {
  return open_with(path, O_RDWR | O_CREAT | O_APPEND, 0666, "write");
}

std::size_t File::read(std::span<char> buffer) {
  const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
  if (count < 0) throw system_failure("read", path_.string(), errno);
  return static_cast<std::size_t>(count);
}

std::string File::read_at(std::uint64_t offset, std::size_t count) const {
  std::string data(count, '\0');
  const ssize_t got = ::pread(descriptor_, data.data(), count, static_cast<off_t>(offset));
  if (got < 0) throw system_failure("read", path_.string(), errno);
  data.resize(static_cast<std::size_t>(got));
  return data;
}

void File::write(std::string_view data) {
  while (!data.empty()) {
    const ssize_t count = ::write(descriptor_, data.data(), data.size());
    if (count < 0) throw system_failure("write", path_.string(), errno);
    data.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::sync() {
  // EINVAL: this file system cannot sync a folder.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) throw system_failure("sync", path_.string(), errno);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR)
    throw system_failure("write", path_.string(), errno);
}

void File::start_writeback() const {
  ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
}

std::uint64_t File::size() const {
  struct stat info {};
  if (::fstat(descriptor_, &info) != 0) throw system_failure("read", path_.string(), errno);
  return static_cast<std::uint64_t>(info.st_size);
}

void File::keep_open_across_exec() {
  ::fcntl(std::exchange(descriptor_, -1), F_SETFD, 0);
}

FileStatus to_status(const struct stat& info) {
  using Kind = FileStatus::Kind;
  Kind kind = Kind::other;
  if (S_ISREG(info.st_mode)) kind = Kind::file;
  if (S_ISDIR(info.st_mode)) kind = Kind::folder;
  if (S_ISLNK(info.st_mode)) kind = Kind::link;
  return {kind,
          static_cast<std::uint64_t>(info.st_size),
          static_cast<std::uint64_t>(info.st_mtim.tv_sec) * 1'000'000'000 +
              static_cast<std::uint64_t>(info.st_mtim.tv_nsec),
          (info.st_mode & S_IXUSR) != 0,
          (info.st_mode & S_IWUSR) != 0,
          static_cast<unsigned>(info.st_nlink)};
}

FileStatus status_of(const fs::path& path) {
  struct stat info {};
  if (::lstat(path.c_str(), &info) == 0) return to_status(info);
  if (errno == ENOENT || errno == ENOTDIR) return {};
  throw system_failure("read", path.string(), errno);
}

Owner owner_of(const fs::path& path) {
  struct stat info {};
  if (::stat(path.c_str(), &info) != 0) throw system_failure("read", path.string(), errno);
  return {info.st_uid, info.st_gid};
}

bool is_own_or_administrators(const fs::path& path) {
  struct stat link {};
  const auto is_trusted = [](unsigned user) { return user == ::geteuid() || user == 0; };
  return ::lstat(path.c_str(), &link) == 0 && is_trusted(link.st_uid) && is_trusted(owner_of(path).user);
}

bool is_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

fs::perms permissions_of(const fs::path& path) {
  std::error_code code;
  const fs::file_status status = fs::status(path, code);
  if (code) throw system_failure("read", path.string(), code);
  return status.permissions();
}

Access access_to_read_and_write(const fs::path& path) {
  if (::access(path.c_str(), R_OK | W_OK) == 0) return Access::allowed;
  return errno == EPERM ? Access::withheld : Access::denied;
}

Readers readers_of(const fs::path& path) {
  const fs::perms mode = permissions_of(path);
  if ((mode & fs::perms::others_read) != fs::perms::none) return {};
  // With an access list, the group's bits do not say that the group itself may read.
  const bool has_list = ::getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
  const bool is_for_group = (mode & fs::perms::group_read) != fs::perms::none && !has_list;
  return {false, is_for_group ? std::optional(owner_of(path).group) : std::nullopt};
}

bool is_private_to_others(const fs::path& file) {
  return ::access(file.c_str(), R_OK) != 0 && errno == EACCES;
}

bool may_list(const fs::path& folder) {
  return ::access((folder / ".").c_str(), R_OK | X_OK) == 0;
}

Strings names_in(const fs::path& folder) {
  Strings names;
  std::error_code code;
  for (fs::directory_iterator it(folder, code); !code && it != fs::directory_iterator(); it.increment(code)) {
    names.push_back(it->path().filename());
  }
  // A folder in /proc may give ESRCH when its process ends.
  if (code && code.value() != ENOENT && code.value() != ENOTDIR && code.value() != ESRCH)
    throw system_failure("list", folder.string(), code.value());
  std::ranges::sort(names);
  return names;
}

std::size_t count_files(const fs::path& root, std::size_t enough) {
  std::size_t count = 0;
  std::error_code code;
  for (fs::recursive_directory_iterator it(root, code);
       !code && count < enough && it != fs::recursive_directory_iterator(); it.increment(code))
    count += it->is_symlink(code) || !it->is_directory(code) ? 1 : 0;
  return count;
}

Strings files_under(const fs::path& root, const std::string& except) {
  // An environment has tens of thousands of files, and std::filesystem takes three times as long to list
  // them.
  Strings files;
  for (Strings folders{""}; !folders.empty();) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    if (folder == except + "/") continue;
    const std::string path = root.native() + "/" + folder;
    const std::unique_ptr<DIR, int (*)(DIR*)> entries(root.empty() ? nullptr : ::opendir(path.c_str()),
                                                      ::closedir);
    if (!entries && (root.empty() || errno == ENOENT || errno == ENOTDIR)) continue;
    const dirent* entry = nullptr;
    while (entries && (errno = 0, entry = ::readdir(entries.get())) != nullptr) {
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      const bool descend = entry->d_type == DT_UNKNOWN
                               ? status_of(path + entry->d_name).kind == FileStatus::Kind::folder
                               : entry->d_type == DT_DIR;
      (descend ? folders : files).push_back(folder + entry->d_name + (descend ? "/" : ""));
    }
    if (errno != 0 && errno != ENOENT) throw system_failure("list", (root / folder).string(), errno);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> folders_under(const fs::path& root) {
  std::vector<fs::path> folders{root};
  std::error_code code;
  for (fs::recursive_directory_iterator it(root, fs::directory_options::skip_permission_denied, code);
       !code && it != fs::recursive_directory_iterator(); it.increment(code)) {
    std::error_code vanished;
    if (!it->is_symlink(vanished) && it->is_directory(vanished)) folders.push_back(it->path());
  }
  if (code) throw system_failure("list", root.string(), code);
  return folders;
}

Strings paths_matching(const fs::path& folder, const std::string& pattern) {
  std::string escaped_folder;
  for (const char c : pattern.starts_with('/') ? "" : folder.string() + "/")
    escaped_folder += contains("*?[\\", {&c, 1}) ? std::string{'\\', c} : std::string(1, c);
  glob_t found{};
  Strings paths;
  if (::glob((escaped_folder + pattern).c_str(), 0, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

fs::path absolute_path(const fs::path& path) {
  return fs::absolute(path);
}

fs::path link_target(const fs::path& path) {
  std::error_code not_a_link;
  return fs::read_symlink(path, not_a_link);
}

fs::path real_path(const fs::path& path) {
  std::error_code code;
  const fs::path result = fs::weakly_canonical(fs::absolute(path), code);
  if (code) throw system_failure("resolve", path.string(), code.value());
  return result.has_filename() ? result : result.parent_path();
}

std::optional<std::string> try_read_file(const fs::path& path) {
  if (::access(path.c_str(), R_OK) != 0) return std::nullopt;
  try {
    return read_file(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace envforge
