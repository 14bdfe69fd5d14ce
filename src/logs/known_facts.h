// What is known of a log apart from its text.
#pragma once

#include <functional>

#include "host/host.h"
#include "logs/wording.h"
#include "model/finding.h"

namespace envforge::logs {

/// One possible cause of a line.
struct Suspicion {
  Cause cause;
  const Values& values;
  const Strings& packages;  ///< those that the rule is about
};

/// What an environment and its host show of a suspicion. If `says` is empty, they show nothing.
struct Evidence {
  std::string says{};
  std::string fix{};
  bool fix_is_exact = false;  ///< it is a command that needs no choice, so it replaces the rule's
  bool rules_out = false;
};

/// Facts from outside the log that help to choose between causes. Where the log says otherwise, the log is
/// believed.
struct KnownFacts {
  host::Host host{};
  Version cuda{};
  Findings findings{};         ///< of the host and the environment
  Strings meant_for_cpu{};     ///< the libraries that the environment's manifest does not put on the GPU
  PackageCommands commands{};  ///< for the fixes
  std::function<Evidence(const Suspicion&)> evidence{};
  bool has_environment = true;  ///< the environment is at hand, so nobody need be asked about it
};

}  // namespace envforge::logs
