#pragma once

#include "check/installation.h"
#include "check/transcript.h"

namespace envforge::check {

/// Runs the jobs of src/smoke on a subject's libraries, each in a process of its own.
class SmokeProgram {
 public:
  SmokeProgram(const LibraryFiles& libraries, Environ env, std::chrono::seconds timeout);

  /// Whether the libraries that every job needs are there.
  [[nodiscard]] bool can_run() const;
  [[nodiscard]] Transcript run(const std::string& job, const Strings& arguments,
                               const Environ& extra = {}) const;

 private:
  Strings libraries_;
  Environ env_;
  std::chrono::seconds timeout_;
};

}  // namespace envforge::check
