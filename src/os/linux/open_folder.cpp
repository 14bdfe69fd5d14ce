#include "os/open_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "os/linux/status.h"
#include "os/system_error.h"

namespace envforge {

OpenFolder::OpenFolder(fs::path path)
    : path_(std::move(path)), file_(::open(path_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), path_) {}

FileStatus OpenFolder::status_of(const std::string& file) const {
  struct stat info {};
  if (::fstatat(file_.descriptor(), file.c_str(), &info, AT_SYMLINK_NOFOLLOW) == 0) return to_status(info);
  // This tells a missing file from one that cannot be read.
  return envforge::status_of(path_ / file);
}

Strings OpenFolder::names_in(const std::string& folder) const {
  const int descriptor = ::openat(file_.descriptor(), folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return {};
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(::fdopendir(descriptor), ::closedir);
  if (!entries) {
    const int error = errno;
    ::close(descriptor);
    // A folder in /proc vanishes when its process ends, even after it has been opened.
    if (error == ENOENT || error == ESRCH) return {};
    throw system_failure("list", (path_ / folder).string(), error);
  }
  Strings names;
  while (const dirent* entry = ::readdir(entries.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

void OpenFolder::make_folder(const std::string& folder) const {
  if (::mkdirat(file_.descriptor(), folder.c_str(), 0777) != 0 && errno != EEXIST)
    throw system_failure("create the folder", (path_ / folder).string(), errno);
}

bool OpenFolder::link_from(const OpenFolder& source, const std::string& from, const std::string& to) const {
  return ::linkat(source.file_.descriptor(), from.c_str(), file_.descriptor(), to.c_str(), 0) == 0;
}

bool OpenFolder::copy_from(const OpenFolder& source, const std::string& from, const std::string& to) const {
  const File original(::openat(source.file_.descriptor(), from.c_str(), O_RDONLY | O_CLOEXEC), {});
  struct stat info {};
  if (::fstat(original.descriptor(), &info) != 0) return false;
  const int copy = ::openat(file_.descriptor(), to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            (info.st_mode & S_IXUSR) != 0 ? 0777 : 0666);
  if (copy < 0) return false;
  const std::array<timespec, 2> times{info.st_atim, info.st_mtim};
  const bool is_whole = ::copy_file_range(original.descriptor(), nullptr, copy, nullptr,
                                          static_cast<std::size_t>(info.st_size), 0) == info.st_size &&
                        ::futimens(copy, times.data()) == 0;
  if (::close(copy) == 0 && is_whole) return true;
  ::unlinkat(file_.descriptor(), to.c_str(), 0);
  return false;
}

}  // namespace envforge
