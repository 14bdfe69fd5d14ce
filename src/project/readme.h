// What a README says about installing and starting its project.
#pragma once

#include "model/library.h"
#include "project/dependencies.h"

namespace envforge::project {

struct ScriptRun {
  std::string folder;  ///< below the project's own, or empty
  Strings arguments;   ///< what follows `python`
};

struct Readme {
  std::string file;  ///< its name; empty if the project has none
  std::string text;
  /// The lines of its code blocks and its inline code, and the other lines that start as commands do.
  Strings commands;

  /// The files that its install commands name, as they are written.
  [[nodiscard]] Strings dependency_files() const;
  /// Whether a command installs the project's own folder.
  [[nodiscard]] bool installs_project() const;
  /// How it starts `script`, whose path begins at the project's folder. If it does not say, the script is run
  /// from there.
  [[nodiscard]] ScriptRun run_of(const std::string& script) const;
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
