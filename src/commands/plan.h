#pragma once

#include "locking/relax.h"
#include "plan/planner.h"
#include "workspace/difference.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"

namespace envforge {

struct Planned {
  plan::Plan plan;
  Relaxations changes;
};

Planned plan_manifest(Workspace& workspace, const fs::path& manifest, const HostOptions& hosts, bool relax);

}  // namespace envforge
