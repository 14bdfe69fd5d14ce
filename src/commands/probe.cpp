#include "commands/probe.h"

#include "host/host_file.h"

namespace envforge {

Probed probe(Workspace& workspace) {
  return {workspace.machine(), host::format_host(workspace.machine().host, workspace.matrix().gpus)};
}

}  // namespace envforge
