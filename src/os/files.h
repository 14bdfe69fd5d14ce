#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "os/path.h"
#include "util/readers.h"
#include "util/text.h"

namespace envforge {

/// An open file. Every failure is an Error that names its path.
class File {
 public:
  File() = default;
  File(int descriptor, fs::path path) : descriptor_(descriptor), path_(std::move(path)) {}
  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  static File open(const fs::path& path);
  static File standard_input();
  /// Fails if anything is at `path` already, a link included.
  static File create(const fs::path& path, unsigned mode = 0666);
  /// Opens a file for reading from its start and writing at its end. It is created if it does not exist.
  static File append(const fs::path& path);

  /// Returns how many bytes were read, which is zero at the end of the file.
  std::size_t read(std::span<char> buffer);
  /// Returns fewer than `count` bytes only at the end of the file.
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t count) const;
  void write(std::string_view data);
  void sync();
  /// NFS may report a full quota only now, so call this after writing a file that is not synced.
  void close();
  /// Starts writing to the disk without waiting, so that a later sync has little left to do.
  void start_writeback() const;
  [[nodiscard]] std::uint64_t size() const;
  /// On Windows it is the handle, of which only 32 bits count.
  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// Leaves the file open until the process ends, even if it replaces itself with another program.
  void keep_open_across_exec();

 private:
  int descriptor_ = -1;
  fs::path path_;
};

/// What lstat says of a path.
struct FileStatus {
  enum class Kind { absent, file, folder, link, other };
  Kind kind = Kind::absent;
  std::uint64_t size = 0;
  std::uint64_t modified = 0;  ///< nanoseconds
  bool executable = false;     ///< never on Windows
  bool writable = false;       ///< by its owner
  unsigned names = 1;          ///< how many hard links lead to it

  [[nodiscard]] bool has_one_name() const { return names == 1; }
};

FileStatus status_of(const fs::path& path);
/// Whether anything is at `path`. A link counts even if it leads nowhere.
bool present(const fs::path& path);
/// These two follow links.
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
/// Whether both paths exist and lead to the same file or folder, as they may through a link or a second
/// mount.
bool is_same_file(const fs::path& a, const fs::path& b);
/// The permission bits, with links followed.
fs::perms permissions_of(const fs::path& path);
/// Who a file belongs to, with links followed. Windows has no such numbers, and there both are zero.
struct Owner {
  unsigned user = 0;
  unsigned group = 0;
};
Owner owner_of(const fs::path& path);
/// Whether the file, and the link if it is one, belongs to this user or to the system's administrator.
bool is_own_or_administrators(const fs::path& path);
enum class Access {
  allowed,
  denied,    ///< by the file's permissions
  withheld,  ///< by a device cgroup, as a scheduler or a container sets one up
};
Access access_to_read_and_write(const fs::path& path);
/// On Windows this is always everyone, since a file there has the access list of its folder.
Readers readers_of(const fs::path& path);
/// Whether the file is there, but its permissions keep this user from reading it.
bool is_private_to_others(const fs::path& file);
bool may_list(const fs::path& folder);
/// Returns the sorted names in a folder. A missing folder has none.
Strings names_in(const fs::path& folder);
/// Returns the sorted paths of all files and links below `root`, relative to it. Links are not followed.
/// The folder `except`, which is relative too, is not entered.
Strings files_under(const fs::path& root, const std::string& except = {});
/// Counts the files and links below `root`, but stops once there are `enough`.
std::size_t count_files(const fs::path& root, std::size_t enough);
/// `root` and every folder below it that can be entered. Links are not followed.
std::vector<fs::path> folders_under(const fs::path& root);
/// The paths that match a shell pattern. A relative pattern starts at `folder`.
Strings paths_matching(const fs::path& folder, const std::string& pattern);

/// Returns where a link leads, or an empty path if `path` is not a link.
fs::path link_target(const fs::path& path);
/// Returns the absolute path, with links resolved as far as they exist, and with no final slash.
fs::path real_path(const fs::path& path);
/// Absolute, with no link resolved.
fs::path absolute_path(const fs::path& path);
bool is_within(const fs::path& path, const fs::path& root);
std::string read_file(const fs::path& path);
std::optional<std::string> try_read_file(const fs::path& path);
/// Reads a file that the user named, up to `limit` bytes. Every failure is reported as bad input.
std::string read_input(const fs::path& path, std::string_view what, std::size_t limit = 1U << 20U);

}  // namespace envforge
