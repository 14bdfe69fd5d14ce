#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>

#include "os/files.h"

namespace envforge {

using Environ = std::map<std::string, std::string>;

Environ current_environ();
/// Empty when unset.
std::string value_of(const Environ& env, const std::string& name);
/// Looks `name` up on the PATH of `env`. Empty when it is not there.
fs::path find_program(const std::string& name, const Environ& env);
/// The cores that this process may use.
unsigned usable_cores();

struct Command {
  Strings argv;  ///< argv[0] is a path; no shell is involved
  Environ env;
  fs::path folder{};
  std::chrono::seconds timeout{};   ///< zero for none
  std::function<void()> on_tick{};  ///< called about ten times a second
  std::string_view image{};         ///< an executable to run from memory in place of argv[0]
};

struct ProcessResult {
  int status = 0;
  int signal = 0;
  bool timed_out = false;
  std::string out;
  std::string err;

  [[nodiscard]] bool ok() const { return status == 0 && signal == 0 && !timed_out; }
  /// "exit status 1", "signal 6 (Aborted)".
  [[nodiscard]] std::string exit_description() const;
};

/// Runs a child in its own process group, which is killed on a timeout or an interrupt.
ProcessResult run(const Command& command);
/// Runs `work` in a forked copy of this process, which must have one thread. Its result is `out`.
ProcessResult run_forked(const std::function<std::string()>& work, std::chrono::seconds timeout);
class Child;

/// Runs `work` in a forked copy of this process, which must have one thread, until the object goes.
class BackgroundProcess {
 public:
  explicit BackgroundProcess(const std::function<void(File& output)>& work);
  ~BackgroundProcess();
  /// What it has written since the last call. It waits up to `patience` for something.
  std::string drain(std::chrono::milliseconds patience);

 private:
  std::unique_ptr<Child> running_;
};

/// Empty when the user has no entry.
std::string login_name();

/// Replaces this process. Returns errno if that fails.
int exec(const fs::path& program, const Strings& argv, const Environ& env);

}  // namespace envforge
