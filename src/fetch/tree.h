#pragma once

#include <set>

#include "fetch/unpack.h"

namespace envforge::fetch {

/// The folder that an archive is unpacked into. Paths are given as the archive has them, and one that could
/// lead outside is refused. Symbolic links are made last, so that nothing is ever written through one.
class Tree {
 public:
  Tree(std::string name, fs::path folder, const Limits& limits);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[noreturn]] void refuse(const std::string& problem) const { throw BadArchive(name_, problem); }
  void count_entry();

  /// Only checks the path, since a folder is made when its first file is.
  void add_folder(const std::string& raw_path) const;
  /// A tar header states the size, so the limit holds before a byte is written. A zip may state it only
  /// afterwards.
  void add_file(const std::string& raw_path, std::optional<std::uint64_t> size, bool executable,
                Stream& data);
  void add_link(const std::string& raw_path, const std::string& target);
  void add_hard_link(const std::string& raw_path, const std::string& original);
  void make_executable(const std::string& raw_path);
  Listing finish();

 private:
  [[nodiscard]] std::string clean(const std::string& raw_path) const;
  std::string claim(const std::string& raw_path);
  void count_bytes(std::uint64_t bytes);

  std::string name_;
  fs::path folder_;
  Limits limits_;
  Listing listing_;
  std::set<std::string> folders_;
  StringMap spellings_;  ///< on Windows, each path by its lower-case form
  std::uint64_t written_ = 0;
  std::size_t entries_ = 0;
};

}  // namespace envforge::fetch
