#pragma once

#include "home/home.h"
#include "prefix/generation.h"

namespace envforge::prefix {

/// A name, its generations, and the link envs/NAME that makes one of them current.
class Environment {
 public:
  /// Refuses a name that could not be a folder's.
  Environment(Home home, std::string name);
  /// Those that have a current generation.
  static Strings names(const Home& home);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] fs::path path() const { return home_.envs() / name_; }
  /// The folder given with --prefix, or empty.
  [[nodiscard]] fs::path prefix() const;
  /// False while a --prefix folder is missing, as on a disk that is not mounted.
  [[nodiscard]] bool is_reachable() const;

  [[nodiscard]] std::optional<Generation> current() const;
  /// Throws bad input that names the environments that exist.
  [[nodiscard]] Generation require_current() const;
  /// A complete generation by its number, or bad input.
  [[nodiscard]] Generation require(std::string_view number) const;
  /// Oldest first, unfinished ones included.
  [[nodiscard]] std::vector<Generation> generations() const;

  /// Everything below needs this lock.
  [[nodiscard]] FileLock lock(Reporter& reporter) const;
  [[nodiscard]] std::optional<FileLock> try_lock() const;

  /// Makes sure that envforge may write here, and sends new generations to `prefix` if one is given.
  void claim(const fs::path& prefix) const;
  [[nodiscard]] Generation begin_generation() const;
  void switch_to(const Generation& generation) const;
  /// Gives a --prefix folder its links into the current generation.
  void link_prefix() const;
  /// Leaves the name with no current generation.
  void unlink() const;
  /// Removes the folders and links of a name that has no generation left.
  void tidy() const;

 private:
  [[nodiscard]] fs::path folder() const { return home_.generations() / name_; }
  [[nodiscard]] fs::path module_link() const { return home_.modules() / "envforge" / name_; }
  [[nodiscard]] bool owns_link() const;
  void move_to(const fs::path& prefix) const;

  Home home_;
  std::string name_;
};

}  // namespace envforge::prefix
