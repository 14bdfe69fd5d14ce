// What `regenerate` would do on each host after a change of driver. It changes nothing, and needs no network.
#pragma once

#include "model/stack.h"
#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge {

struct Forecast {
  enum class Outcome { kept, rebuilt, broken };

  host::Host host;  ///< with the new driver
  std::string environment;
  Outcome outcome = Outcome::broken;
  std::optional<Stack> stack{};  ///< what the host would then run
  Findings findings{};
};

/// Each of `subjects` is an environment's name, or a manifest with its lock. With none, every environment is
/// taken. Without described hosts, an environment's own hosts are, and this machine if it has a GPU.
std::vector<Forecast> forecast(Workspace& workspace, const Strings& subjects, const HostOptions& hosts);

}  // namespace envforge
