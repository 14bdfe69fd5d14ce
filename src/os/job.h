#pragma once

#include "os/process.h"

namespace envforge {

/// A user's command, on our terminal and in our process group. Signals that are sent to us go on to it.
class Job {
 public:
  /// With `output_to_stderr`, stdout stays ours alone.
  Job(const fs::path& program, const Strings& argv, const Environ& env, bool output_to_stderr);

  [[nodiscard]] unsigned pid() const { return static_cast<unsigned>(pid_); }
  /// Its status once it has ended, as a shell gives it: 128 + N for signal N.
  std::optional<int> wait_for(std::chrono::milliseconds duration);

 private:
  int pid_ = -1;
};

}  // namespace envforge
