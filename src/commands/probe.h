#pragma once

#include "locking/relax.h"
#include "plan/planner.h"
#include "workspace/difference.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"

namespace envforge {

struct Probed {
  host::Machine machine;
  std::string host_file;
};

Probed probe(Workspace& workspace);

}  // namespace envforge
