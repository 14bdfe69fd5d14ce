// Reads requirements files and the arguments of `pip install`, with the files that they include.
#pragma once

#include <set>

#include "project/arguments.h"

namespace envforge::project {

/// Takes the indexes from a file of pip's settings.
void read_pip_settings(const fs::path& file, Dependencies& found);

class PipReader {
 public:
  /// `root` is where pip would be run. The paths of packages start there.
  PipReader(Dependencies& found, fs::path root) : found_(found), root_(std::move(root)) {}

  /// `folder` is that of the file, where the paths of included files start.
  void read_text(const std::string& text, const fs::path& folder, bool are_constraints = false);
  void read_arguments(const std::vector<Argument>& arguments, const fs::path& folder,
                      bool are_constraints = false);
  void include(const fs::path& file, bool are_constraints);

 private:
  void read_line(const std::string& line, const fs::path& folder, bool are_constraints);
  void add(const std::string& text, const fs::path& folder, bool is_constraint);

  Dependencies& found_;
  fs::path root_;
  std::set<std::pair<fs::path, bool>> included_;
};

}  // namespace envforge::project
