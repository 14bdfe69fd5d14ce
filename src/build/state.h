// What a step was last run with, and so whether it must run again.
#pragma once

#include "lock/lock.h"

namespace envforge::build {

/// What every step depends on besides its own command and inputs.
struct BuildTarget {
  std::string stack;  ///< in words, then a digest of the packages that compiled code depends on
  std::string architectures;

  static BuildTarget of(const lock::Entry& entry);
  bool operator==(const BuildTarget&) const = default;
};

struct StepState {
  std::string run;
  Strings needs;
  std::map<std::string, std::string> inputs;  ///< the hash of each file
  BuildTarget target;
  std::string root;  ///< the generation that it ran in
  Strings removed;   ///< files that it deleted
};

/// In a generation: the step's state.json, its log, and under files/ what it made.
fs::path step_folder(const fs::path& generation, const std::string& step);
std::optional<StepState> read_state(const fs::path& generation, const std::string& step);
void write_state(const fs::path& generation, const std::string& step, const StepState& state);

/// The state that `step` would be recorded with if it ran now.
StepState present_state(const manifest::Step& step, const fs::path& project, const BuildTarget& target);
/// The files that the steps name as inputs, relative to `project`.
Strings all_inputs(const std::vector<manifest::Step>& steps, const fs::path& project);

/// Why each step must run again, by name; those that need not are absent. `generation` may be empty.
std::map<std::string, std::string> stale_steps(const std::vector<manifest::Step>& steps,
                                               const fs::path& project, const BuildTarget& target,
                                               const fs::path& generation, bool force);

}  // namespace envforge::build
