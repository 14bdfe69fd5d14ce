#pragma once

#include "lock/lock_file.h"
#include "locking/relax.h"
#include "workspace/workspace.h"

namespace envforge {

/// A project's manifest and its lock. Nothing else changes either file. They change in memory until save().
class ProjectFiles {
 public:
  enum class Access {
    read,
    write,  ///< other commands wait until release(); never ask for this while holding an environment's lock
    replace_lock,  ///< the same, and a lock that cannot be read counts as none
  };

  /// The manifest is read from its path, unless `file` has the text of one that has not been saved.
  ProjectFiles(Workspace& workspace, ManifestFile file, Access access);

  [[nodiscard]] const fs::path& path() const { return file_.path; }
  [[nodiscard]] const std::string& bytes() const { return file_.bytes; }
  [[nodiscard]] const manifest::Manifest& manifest() const { return manifest_; }
  [[nodiscard]] const fs::path& lock_path() const { return lock_path_; }
  [[nodiscard]] const lock::LockFile& lock() const { return lock_; }

  /// Reads the manifest as the release that wrote the lock did, if only that makes the lock current.
  void read_as_locked();
  void set_manifest(std::string bytes);
  /// Returns whether that is a change.
  bool set_lock(lock::Lock lock) { return lock_.update(std::move(lock)); }
  /// Puts `whole` in the place of the entry that it completes. After release() it also saves the lock, unless
  /// another command has taken that entry out meanwhile.
  void complete_entry(const lock::Entry& entry, const lock::Entry& whole);

  /// The manifest comes first. If envforge is killed after that, the next command finishes what it asks for.
  void save();
  /// Gives both files back what they held.
  void undo();
  /// Saves both, says so, and lets other commands go on.
  void release();

 private:
  void exclude_others();
  void write(const fs::path& file, const std::string& text, const std::optional<std::string>& before);

  Workspace& workspace_;
  ManifestFile file_;
  fs::path lock_path_;
  std::vector<FileLock> exclusion_;
  manifest::Manifest manifest_;
  lock::LockFile lock_;
  std::string bytes_before_;
  std::string lock_before_;
  std::vector<std::pair<fs::path, std::optional<std::string>>>
      replaced_;  ///< each file written, with what it held
};

}  // namespace envforge
