// Which hosts an environment is to serve after a sync, and with which entries of the lock.
#pragma once

#include "install/install.h"
#include "workspace/hosts.h"

namespace envforge {

/// This machine comes first, if it is among those described.
std::vector<host::Host> hosts_for(Workspace& workspace, const HostOptions& options, const host::Host& base);

/// On a login node, puts the hosts of the setting `hosts` in its place. Unless `all_must_fit`, one is left
/// out with a warning if no stack fits it, or if `fixed_lock` is given and has no entry for it.
void add_site_hosts(Workspace& workspace, const manifest::Manifest& manifest, const lock::Lock* fixed_lock,
                    bool all_must_fit, host::Hosts& hosts);

/// This machine; or where it has no GPU, as on a login node, the host that the environment was planned for.
host::Host usual_host(Workspace& workspace, const std::optional<Generation>& current);

/// The request's hosts, and those that only the environment has a stack for, if the manifest has changed.
/// `regenerate` gives a node such a stack, which an edit on another node must not take away.
host::Hosts hosts_to_lock(Workspace& workspace, const Environment& environment, const InstallRequest& request,
                          const lock::Lock& lock);

/// The lock's entries for the request's hosts, and for those that the environment serves already.
plan::ServedStacks stacks_from_lock(Workspace& workspace, const Environment& environment,
                                    const InstallRequest& request);

}  // namespace envforge
