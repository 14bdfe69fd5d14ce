// The files of a stack that are not as envforge made them, and which of those are the user's own work.
#pragma once

#include "generation/contents.h"

namespace envforge {

/// Paths start at the stack.
struct FileChanges {
  Strings edited{};
  std::map<std::string, Damage> damaged{};
  /// Files that a package installed by hand has too, and has written over, each with that package's name.
  StringMap overwritten{};
};

/// Compares the listed files. Those of a package that was replaced or removed by hand are left out.
FileChanges changed_files(const Generation& stack, Depth depth,
                          const std::function<void(std::uint64_t)>& on_read = {});

/// Files that neither envforge nor pip made, if `listing` is taken for what envforge made.
Strings added_files(const Generation& stack, const Listing& listing);

struct UserFile {
  enum class Kind {
    edited,
    added,
    damaged,  ///< it has changed in a way that no editor would change it; it is saved, but never carried
  };

  std::string path;
  Kind kind;
};

/// Everything in a stack that nothing could make again, sorted by path. It throws if the listing is damaged.
std::vector<UserFile> user_files(const Generation& stack, Depth depth = Depth::quick);

/// What stands in the place of a folder above `path`, if a link or a file does.
fs::path first_link_above(const fs::path& root, const fs::path& path);
/// Whether two stacks have the same in this file, apart from their own folders, which scripts name.
bool have_same_file(const Generation& one, const Generation& other, const std::string& path);

/// The files of a package that was installed by hand.
Strings files_of(const PackageChange& package, const Generation& stack);

}  // namespace envforge
