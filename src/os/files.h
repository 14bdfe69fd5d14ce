#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "util/text.h"

namespace envforge {

namespace fs = std::filesystem;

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
  /// For reading from the start and for adding at the end; made if absent.
  static File append(const fs::path& path);

  /// Zero at the end.
  std::size_t read(std::span<char> buffer);
  /// Less than was asked only at the end.
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t count) const;
  void write(std::string_view data);
  void sync();
  /// Starts writing to the disk without waiting, so that a later sync has little left to do.
  void start_writeback() const;
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// Leaves the descriptor open, for good and across exec.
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
  bool executable = false;
  bool sole_name = true;  ///< no other hard link leads to it
};

FileStatus status_of(const fs::path& path);
/// True for a dangling link too.
bool present(const fs::path& path);
bool may_read_and_write(const fs::path& path);
bool may_list(const fs::path& folder);
/// Sorted; empty when the folder is absent.
Strings names_in(const fs::path& folder);
/// Everything but folders, relative to `root`, sorted. Links are not followed.
Strings files_under(const fs::path& root);
/// Empty when `path` is not a link.
fs::path link_target(const fs::path& path);
/// Absolute, with the links resolved that exist, and no final slash.
fs::path real_path(const fs::path& path);
bool is_within(const fs::path& path, const fs::path& root);
/// A relative path that stays where it is put: no `..`, `.`, empty part or control character.
bool is_contained_path(std::string_view path);

std::string read_file(const fs::path& path);
std::optional<std::string> try_read_file(const fs::path& path);
/// Reads a file that the user named, up to `limit` bytes; each failure is bad input.
std::string read_input(const fs::path& path, std::string_view what, std::size_t limit = 1U << 20U);

}  // namespace envforge
