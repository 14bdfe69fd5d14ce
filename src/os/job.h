#pragma once

#include "os/process.h"

namespace envforge {

/// A user's command, which runs on envforge's terminal and in its process group. Signals that are sent to
/// envforge are passed on to it.
class Job {
 public:
  /// With `output_to_stderr`, the command's output goes to stderr, so that stdout has only envforge's result.
  Job(const fs::path& program, const Strings& argv, const Environ& env, bool output_to_stderr);

  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  [[nodiscard]] unsigned pid() const { return static_cast<unsigned>(pid_); }
  /// Returns the command's status if it ends within this time. As in a shell, signal N gives 128 + N.
  std::optional<int> wait_for(std::chrono::milliseconds duration);

 private:
  int pid_ = -1;
  File process_;  ///< its handle, on Windows
};

}  // namespace envforge
