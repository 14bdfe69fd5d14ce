// Decides how each file of the store gets into a generation, and so who sees an edit to it.
#pragma once

#include "generation/generation.h"
#include "os/open_folder.h"

namespace envforge {

/// A shared library, or an archive of compiled code.
bool is_compiled_library(std::string_view path);
bool is_header(std::string_view path);
/// Whether its name says that it is source code or a configuration file.
bool is_text_name(std::string_view path);
/// Whether each environment gets a copy of its own. Libraries, headers and large files that are not text stay
/// shared, and read-only.
bool is_editable(std::string_view path, std::uint64_t size);

/// One entry of the store. Each thread needs an object of its own.
struct StoredFiles {
  OpenFolder folder;
  bool is_borrowed = false;  ///< it is in another user's store
  bool copies_headers = false;
  bool may_reflink = true;
};

class FilePlacer {
 public:
  /// `relatives` are other stacks of the same environment. A copy that one of them has unchanged is linked,
  /// and not made again.
  FilePlacer(const fs::path& root, const std::vector<Generation>& relatives);

  [[nodiscard]] const OpenFolder& root() const { return root_; }
  /// Whether the file becomes a symbolic link, so that its record in the store does not describe it.
  [[nodiscard]] static bool becomes_link(bool is_borrowed, std::string_view path, const FileRecord& record);

  /// The folder of `to` must exist, here and in the functions below.
  void place(StoredFiles& source, const std::string& from, const std::string& to,
             const FileRecord& record) const;
  void place_link(const fs::path& target, const std::string& to) const;
  /// Returns false unless a relative has a copy of just this file.
  [[nodiscard]] bool reuse(const std::string& to, const FileRecord& record) const;
  /// The same for a binary of this entry of the store, into which the stable path has been written. It adds
  /// the file to `listing`.
  [[nodiscard]] bool reuse_relocated(const std::string& to, const fs::path& entry, Listing& listing) const;

 private:
  struct Relative {
    OpenFolder folder;
    Listing files;
    fs::path interpreter;  ///< its folder; it is empty if that stack has another stable path
  };

  OpenFolder root_;
  std::vector<Relative> relatives_;
};

}  // namespace envforge
