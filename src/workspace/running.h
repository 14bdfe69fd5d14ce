// Replacing envforge with a program that runs inside an environment.
#pragma once

#include "generation/environment.h"
#include "workspace/generations.h"
#include "workspace/workspace.h"

namespace envforge {

/// An environment's stack for this machine, with its variables. gc leaves it alone while this object lives.
class Inside {
 public:
  Inside(Workspace& workspace, const Environment& environment, bool cpu_only);

  [[nodiscard]] const Environ& variables() const { return variables_; }
  [[nodiscard]] const Generation& generation() const { return held_.generation; }
  /// Throws if the environment has no such program.
  [[nodiscard]] fs::path program(const std::string& name) const;
  /// Replaces envforge with the command. It returns only by throwing.
  [[noreturn]] void become(const Strings& command, const Environ& variables);
  [[noreturn]] void become(const Strings& command) { become(command, variables_); }

 private:
  [[nodiscard]] std::string advice() const;

  std::string name_;
  HeldGeneration held_;
  std::vector<File> bases_;
  Environ variables_;
};

/// It returns only by throwing.
/// `shell` is empty for the user's own.
[[noreturn]] void start_shell(Workspace& workspace, const std::string& name, const std::string& shell,
                              bool cpu_only);

/// Looks `name` up on the PATH of `env`, and throws with `fix` if it is not there.
fs::path require_program(const std::string& name, const Environ& env, const std::string& fix);

/// The interpreter that the user means by a program's name, its path, or its environment's folder.
fs::path find_python(const std::string& given, const Environ& env);

}  // namespace envforge
