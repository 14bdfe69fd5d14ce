#pragma once

#include "check/installation.h"
#include "check/transcript.h"

namespace envforge::check {

/// Runs the program in src/smoke on an installation's libraries. Each job gets a process of its own.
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
