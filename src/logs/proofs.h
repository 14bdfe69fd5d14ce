// Asks the planner, the tables of packages and manifests/doctor/known.yaml what is wrong with a host and a
// stack.
#pragma once

#include "logs/circumstances.h"

namespace envforge::logs {

/// A fault that the facts show, whatever the error was.
struct Proof {
  Cause cause;
  std::string
      topic;  ///< the key, under `explains` in manifests/doctor/known.yaml, of the errors that it can cause
  bool is_certain;  ///< otherwise it only speaks for a cause that a rule has named already
  std::string says;
  std::string fix;
  Strings packages{};  ///< if there are any, it concerns only the errors of these
};

std::vector<Proof> find_proofs(const Circumstances& circumstances, const PackageCommands& commands);

/// Whether the fault can cause the error in this line. `packages` are those that the error is about.
bool can_cause(const Proof& proof, const std::string& line, const Strings& packages);

/// Whether the driver's age or the GPU's can be excluded as the cause. It returns the reason, or an empty
/// text.
std::string objection_to(Cause cause, const Circumstances& circumstances);

/// The command whose output would say the most about an error that may have this cause.
std::string command_to_decide(Cause cause, const Circumstances& circumstances);

}  // namespace envforge::logs
