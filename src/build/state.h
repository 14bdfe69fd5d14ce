// Records what a step was last run with, and decides from that whether it must run again.
#pragma once

#include "lock/lock.h"
#include "manifest/steps.h"
#include "model/library.h"
#include "os/files.h"

namespace envforge::build {

/// What every step depends on besides its own command and inputs.
struct BuildTarget {
  std::string stack;  ///< hashed::stack_text, then a digest of the packages that compiled code depends on
  std::string architectures;
  std::string stack_summary{};  ///< for showing; it is not stored

  static BuildTarget of(const lock::Entry& entry, const Libraries& libraries);
};

struct StepState {
  std::string run;
  Strings needs;
  std::map<std::string, std::string> inputs;  ///< the hash of each file
  BuildTarget target;
  std::string root;    ///< the generation that it ran in
  Strings removed;     ///< files that it deleted
  Strings replaced{};  ///< files that were there before it wrote them
};

/// Returns the folder in a generation that has a step's state.json, its log, and the files that it made.
fs::path step_folder(const fs::path& generation, const std::string& step);
std::optional<StepState> read_state(const fs::path& generation, const std::string& step);
void write_state(const fs::path& generation, const std::string& step, const StepState& state,
                 const Readers& readers);

/// The state that `step` would be recorded with if it ran now.
StepState present_state(const manifest::Step& step, const fs::path& project, const BuildTarget& target);
/// The files and folders that the steps name as inputs, relative to `project`.
Strings all_inputs(const std::vector<manifest::Step>& steps, const fs::path& project);

/// Returns the steps that must run again, each with the reason. `generation` is empty if there is none yet.
/// `stale` has those of which the caller knows this already.
std::map<std::string, std::string> stale_steps(const std::vector<manifest::Step>& steps,
                                               const fs::path& project, const BuildTarget& target,
                                               const fs::path& generation, bool force,
                                               std::map<std::string, std::string> stale = {});

}  // namespace envforge::build
