// From a manifest's lock to an environment. `create`, `add`, `drop`, `update` and `run` share this.
#pragma once

#include "pipeline/hosts.h"
#include "pipeline/install.h"
#include "pipeline/lock_update.h"
#include "pipeline/workspace.h"

namespace envforge::pipeline {

/// This machine comes first, if it is among those described.
std::vector<host::Host> hosts_for(Workspace& workspace, const HostOptions& options, const host::Host& base);

/// This machine; or where it has no GPU, as on a login node, the host that the environment was planned for.
host::Host usual_host(Workspace& workspace, const std::optional<prefix::Generation>& current);

/// The request's hosts, and those that only the environment has a stack for, if the manifest has changed.
/// `regenerate` gives a node such a stack, which an edit on another node must not take away.
host::Hosts hosts_to_lock(Workspace& workspace, const prefix::Environment& environment,
                          const InstallRequest& request, const lock::Lock& lock);

/// Installs the lock's entries for the request's hosts and for those that the environment serves already. It
/// completes the lock if that shows a gap in it. The request has the recipe's manifest and source already.
Installed follow_lock(Workspace& workspace, sources::Supplier& supplier, const build::Consent& consent,
                      const prefix::Environment& environment, LockUpdate& lock, InstallRequest request);

}  // namespace envforge::pipeline
