// What starting a program in an environment takes. `run`, activation and bin/python all go through this.
#pragma once

#include "os/process.h"

namespace envforge::activate {

struct Variable {
  enum class Mode : char {
    set = 's',
    fallback = 'd',  ///< a value that the user set wins
    prepend = 'p',   ///< to a list with colons
    flag = 'f',      ///< added to a list with spaces, unless the user gives that flag
  };
  Mode mode;
  std::string name;
  std::string value;
};

struct Launch {
  std::string name;
  fs::path interpreter;  ///< empty when there is no Python
  std::vector<Variable> variables;
};

/// A generation's own records are in this folder of it.
constexpr const char* records_folder = ".envforge";

fs::path launch_path(const fs::path& generation);
/// A job holds a shared lock on this file, and gc needs an exclusive one.
fs::path in_use_path(const fs::path& generation);

std::string format_launch(const Launch& launch);
Launch read_launch(const fs::path& generation);

/// `env` inside the environment. What another envforge environment had set is taken out first.
Environ apply(const Launch& launch, Environ env);

/// `env` with every GPU hidden.
Environ on_cpu(Environ env);

/// Keeps gc from a generation for as long as the file is open. Absent if it is being removed.
std::optional<File> hold(const fs::path& generation);

}  // namespace envforge::activate
