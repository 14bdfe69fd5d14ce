// The variables that a program gets inside an environment. `run`, activation and bin/python all use this
// code.
#pragma once

#include "os/process.h"

namespace envforge::activate {

struct Variable {
  enum class Mode : char {
    set = 's',
    fallback = 'd',  ///< set only if the user has not set it
    prepend = 'p',   ///< put at the front of a list of folders
    flag = 'f',      ///< added to a list with spaces, unless the user gives that flag
  };
  Mode mode;
  std::string name;
  std::string value;
  bool is_private = false;  ///< it is kept in a second file, which not everyone may read
};

struct Launch {
  std::string name;
  fs::path interpreter;  ///< empty when there is no Python
  std::vector<Variable> variables;
};

/// A generation keeps its own records in the folder of this name.
constexpr const char* records_folder = ".envforge";
/// Among those, a generation for several processors has the launcher of each in this folder.
constexpr const char* launchers_folder = "launchers";

/// A stack keeps NVIDIA's forward-compatibility libraries in this folder.
constexpr const char* forward_compat_folder = "cuda/compat";

/// A generation's first stack is in its own folder, and each further one is among its records.
fs::path stack_path(const fs::path& generation, std::size_t stack);
fs::path further_stacks_path(const fs::path& generation);
/// The generation that has the stack in this folder.
fs::path generation_of(const fs::path& stack);

fs::path launch_path(const fs::path& generation);
fs::path private_launch_path(const fs::path& generation);
fs::path launcher_path(const fs::path& generation);
/// A job holds a shared lock on this file, and gc needs an exclusive one. Its time is that of the last use.
fs::path in_use_path(const fs::path& generation);

/// The text of the file with the public variables, or of the one with the private.
std::string format_launch(const Launch& launch, bool is_private);
/// Throws if the file is damaged, or if the generation has been moved.
Launch read_launch(const fs::path& generation);
/// If the generation or its home has been moved or copied, this returns the folder in which it was made.
/// Otherwise it is empty.
fs::path former_place(const fs::path& generation);
/// Throws if the environment's Python would not start. Programs on PATH would then find the system's, and say
/// nothing.
void require_python(const fs::path& generation, const Launch& launch);

/// Returns `env` with the environment's variables. Those of another active envforge environment are removed
/// first.
Environ apply(const Launch& launch, Environ env);

/// Stops gc from removing a generation for as long as the returned file is open. Returns nothing if the
/// generation is being removed already.
std::optional<File> hold(const fs::path& generation);

}  // namespace envforge::activate
