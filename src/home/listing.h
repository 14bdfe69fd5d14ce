#pragma once

#include <map>

#include "os/files.h"
#include "os/thread_pool.h"

namespace envforge {

/// One file or symbolic link, as it was when it was installed.
struct FileRecord {
  std::string target{};  ///< where a link leads; it is empty for a file, and a link has no other field
  std::string hash{};
  std::uint64_t size = 0;
  std::uint64_t modified = 0;
  bool executable = false;

  [[nodiscard]] bool is_link() const { return !target.empty(); }
};

/// The files of a tree, by relative path. Python's bytecode caches are never listed, because the interpreter
/// rewrites them.
using Listing = std::map<std::string, FileRecord>;

bool is_bytecode(std::string_view path);

/// Lists the tree at `root`. Files that `known` has, with the same size, are not hashed again.
Listing scan_tree(const fs::path& root, const Listing& known, ThreadPool& pool);
/// The same for some of its files only.
Listing scan_files(const fs::path& root, const Strings& paths, const Listing& known, ThreadPool& pool);
std::string format_listing(const Listing& listing);
Listing read_listing(const fs::path& file);
/// One record, in far less time than all of them take.
std::optional<FileRecord> find_in_listing(const fs::path& file, const std::string& path);

/// Whether it has the size and the time that were recorded, and can still be run if it could. A file that has
/// become executable, as by `chmod -R`, is none the worse for it.
bool looks_unchanged(const FileStatus& status, const FileRecord& record);

enum class Depth { quick, full };
enum class Damage {
  none,
  missing,
  changed,
  moved,  ///< it names the folder where it was made, and is now in another
};

/// At quick depth, a file whose size and time are as recorded is trusted. At full depth it is hashed anyway.
Damage inspect(const fs::path& path, const FileRecord& record, Depth depth);
/// The paths under `root` that are not as listed. `on_read` gets the size of each file that has been
/// compared.
std::map<std::string, Damage> find_damage(const fs::path& root, const Listing& listing, Depth depth,
                                          const std::function<void(std::uint64_t)>& on_read = {});

}  // namespace envforge
