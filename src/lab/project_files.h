// Which of a project's files go into a bundle.
#pragma once

#include <set>

#include "os/process.h"

namespace envforge::lab {

/// Chooses files that are meant to be shared: those that git would track, or that the manifest names one by
/// one.
class ProjectFiles {
 public:
  /// `work` is a scratch folder. A file that holds one of `secrets` is left out.
  ProjectFiles(fs::path project, Environ env, fs::path work, Strings secrets)
      : project_(std::move(project)),
        env_(std::move(env)),
        work_(std::move(work)),
        secrets_(std::move(secrets)) {}

  /// Adds a file, or the files of a folder. The path starts at the project. This throws if it leads outside.
  void add(const std::string& path);

  /// Their paths start at the project. Some may be links to others of its files.
  [[nodiscard]] const std::set<std::string>& chosen() const { return chosen_; }
  /// The files that git would track, but that hold a secret or lead to an ignored file, each with the reason.
  [[nodiscard]] const StringMap& left_out() const { return left_out_; }

 private:
  [[nodiscard]] std::optional<Strings> ask_git(const fs::path& folder, const Strings& options) const;
  [[nodiscard]] Strings tracked_in(const fs::path& folder) const;
  [[nodiscard]] bool is_tracked(const fs::path& path) const;
  /// It is empty if the file shows no sign of one.
  [[nodiscard]] std::string secret_in(const fs::path& file) const;
  void add_folder(const fs::path& path, const std::vector<fs::path>& within);
  void add_file(const fs::path& path);
  void require_inside(const fs::path& path) const;

  fs::path project_;
  Environ env_;
  fs::path work_;
  Strings secrets_;
  std::set<std::string> chosen_;
  StringMap left_out_;
  mutable std::optional<std::set<fs::path>> all_tracked_;
};

}  // namespace envforge::lab
