// What a README says about installing and starting its project.
#pragma once

#include "model/library.h"
#include "project/dependencies.h"

namespace envforge::project {

struct Readme {
  std::string file;  ///< its name; empty if the project has none
  std::string text;
  /// The lines of its code blocks and its inline code, and the other lines that start as commands do.
  Strings commands;

  /// The files that its install commands name, as they are written.
  [[nodiscard]] Strings dependency_files() const;
  /// Whether a command installs the project's own folder.
  [[nodiscard]] bool installs_project() const;
  /// The folder from which it runs `script`: `model` for model/train.py, if it says `python train.py`. Both
  /// paths start at the project's folder.
  [[nodiscard]] fs::path folder_for(const std::string& script) const;
  /// The words of its commands that install packages of the system.
  [[nodiscard]] Strings system_packages() const;
  /// What it writes as NAME==VERSION, anywhere.
  [[nodiscard]] manifest::Requirements pins() const;
  /// The versions of the frameworks, Python and CUDA that its sentences state.
  [[nodiscard]] std::map<std::string, Version> stated_versions(const Libraries& libraries) const;
};

Readme parse_readme(std::string file, std::string text);
/// The README in `folder`, together with an INSTALL file beside it.
Readme find_readme(const fs::path& folder);
/// Reads only the install commands, since the rest is about using the project.
void read_install_commands(const Readme& readme, const fs::path& folder, Dependencies& found);

}  // namespace envforge::project
