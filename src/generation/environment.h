#pragma once

#include "generation/generation.h"
#include "home/home.h"

namespace envforge {

/// A name, its generations, and the link envs/NAME that makes one of them current.
class Environment {
 public:
  /// Throws if `name` is not a valid name.
  Environment(Home home, std::string name);
  /// Returns the names of the environments that have a current generation.
  static Strings names(const Home& home);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] fs::path path() const { return home_.envs() / name_; }
  /// The folder given with --prefix, or empty.
  [[nodiscard]] fs::path prefix() const;
  /// False while a --prefix folder is missing, as on a disk that is not mounted.
  [[nodiscard]] bool is_reachable() const;

  [[nodiscard]] std::optional<Generation> current() const;
  [[nodiscard]] bool links_to(const Generation& generation) const;
  /// If there is no current generation, this throws an error that lists the environments that exist.
  [[nodiscard]] Generation require_current() const;
  /// Returns the complete generation with this number, or throws.
  [[nodiscard]] Generation require(std::string_view number) const;
  /// Returns the generations, oldest first, including unfinished ones.
  [[nodiscard]] std::vector<Generation> generations() const;

  /// The caller must hold this lock to use any function below that changes the environment.
  [[nodiscard]] FileLock lock(Reporter& reporter) const;
  /// The same, but it throws first if there is no such environment, so that a typing error leaves no lock
  /// file.
  [[nodiscard]] FileLock lock_existing(Reporter& reporter) const;
  [[nodiscard]] fs::path lock_path() const { return home_.lock("env-" + name_); }

  /// Makes sure that envforge may write here, and sends new generations to `prefix` if one is given.
  void claim(const fs::path& prefix) const;
  [[nodiscard]] Generation begin_generation() const;
  /// Gives each generation up to this number that is gone a link to the stable path, so that the paths which
  /// people and programs have recorded still lead somewhere.
  void forward_to_current(unsigned highest) const;
  void switch_to(const Generation& generation) const;
  /// Gives a --prefix folder its links into the current generation. On Windows, it brings envs/NAME up to
  /// date.
  void link_prefix() const;
  /// Removes the link envs/NAME, so that the name has no current generation.
  void unlink() const;
  /// Removes the folders and links of a name that has no generation left.
  void tidy() const;

 private:
  [[nodiscard]] fs::path folder() const { return home_.generations() / name_; }
  [[nodiscard]] fs::path module_link() const { return home_.modules() / "envforge" / name_; }
  /// Where envs/NAME leads, from its own folder.
  [[nodiscard]] fs::path linked() const;
  [[nodiscard]] bool owns_link() const;
  /// If this home is a copy, a --prefix folder still belongs to the original, which this returns. Otherwise
  /// it is empty.
  [[nodiscard]] fs::path other_home() const;
  void move_to(const fs::path& prefix) const;

  Home home_;
  std::string name_;
};

}  // namespace envforge
