#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>

#include "os/files.h"

namespace envforge {

/// The environment variables of a process.
using Environ = StringMap;

/// On Windows, where names ignore case, they are in capitals.
Environ current_environ();
/// The arguments that this program was started with, and first its own name.
Strings program_arguments(int count, char** arguments);
/// The file of this program.
fs::path own_program();
/// The same, but with no link resolved.
fs::path program_as_called();
/// Looks `name` up on the PATH of `env`. Returns an empty path if it is not there.
fs::path find_program(const std::string& name, const Environ& env);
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
  /// Gives a text such as "exit status 1" or "signal 6 (Aborted)".
  [[nodiscard]] std::string exit_description() const;
};

/// Runs a child in its own process group. All that it has started is killed on a timeout or an interrupt, and
/// when this process dies.
ProcessResult run(const Command& command);
/// Runs `work` in a forked copy of this process, and returns its result in `out`. This process must have only
/// one thread. Windows has no fork, so there `work` runs in a thread that may outlive the call: it must own
/// what it uses.
ProcessResult run_forked(const std::function<std::string()>& work, std::chrono::seconds timeout,
                         const std::function<void()>& on_tick = {});

class Child;

/// Runs `work` in a forked copy of this process until this object is destroyed. The rules of run_forked()
/// apply.
class BackgroundProcess {
 public:
  explicit BackgroundProcess(const std::function<void(File& output)>& work);
  ~BackgroundProcess();
  /// Returns what the process has written since the last call. If that is nothing, it waits up to `patience`.
  std::string drain(std::chrono::milliseconds patience);

 private:
  std::unique_ptr<Child> running_;
};

/// Replaces this process with `program`. It returns only if that fails, with the reason. On Windows, this
/// process waits for the program and then ends with its status.
std::error_code exec(const fs::path& program, const Strings& argv, const Environ& env);

}  // namespace envforge
