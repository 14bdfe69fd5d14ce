#pragma once

#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge {

/// On a machine with no GPU, the setting `hosts` stands for --host, unless the options describe machines
/// themselves.
HostOptions with_site_hosts(Workspace& workspace, HostOptions options);

}  // namespace envforge
