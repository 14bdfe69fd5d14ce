#include "commands/probe.h"

#include "commands/import.h"
#include "host/host_file.h"
#include "plan/lock_entries.h"
#include "plan/serving.h"
#include "project/requirements_key.h"
#include "sync/update_lock.h"
#include "workspace/manifests.h"
#include "workspace/stack_users.h"

namespace envforge {

Probed probe(Workspace& workspace) {
  return {workspace.machine(), host::format_host(workspace.machine().host, workspace.matrix().gpus)};
}

}  // namespace envforge
