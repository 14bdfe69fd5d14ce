#pragma once

#include "build/state.h"
#include "os/process.h"
#include "util/reporter.h"

namespace envforge::build {

struct StepContext {
  fs::path generation;  ///< the new one
  fs::path previous;    ///< has the results of the steps that are not stale
  fs::path project;
  fs::path scratch;
  fs::path failure_logs;  ///< where the log of a failed step is kept, since its generation is removed
  Environ env;
  unsigned jobs = 1;
  Readers readers{};  ///< of the commands and the logs, which may show the manifest's secrets
};

/// Runs the `stale` steps, in parallel where their `needs` allow it. The other steps' results are copied from
/// the previous generation.
void run_steps(const std::vector<manifest::Step>& steps, const std::map<std::string, std::string>& stale,
               const BuildTarget& target, const StepContext& context, Reporter& reporter);

}  // namespace envforge::build
