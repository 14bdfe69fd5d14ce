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
  fs::path failure_logs;  ///< outlives a generation that fails
  Environ env;
  unsigned jobs = 1;
};

/// Runs the `stale` steps, side by side where their needs allow, and carries the others' results over.
void run_steps(const std::vector<manifest::Step>& steps, const std::map<std::string, std::string>& stale,
               const BuildTarget& target, const StepContext& context, Reporter& reporter);

}  // namespace envforge::build
