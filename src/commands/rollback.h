#pragma once

#include "workspace/difference.h"
#include "workspace/workspace.h"

namespace envforge {

struct RolledBack {
  unsigned from = 0;
  unsigned to = 0;
  std::string stack_summary;
  std::vector<Difference> differences;
  bool is_held = false;  ///< it is not the newest, so `run` leaves it behind its project
};

/// `generation` is a number, or empty for the one before the current.
RolledBack rollback(Workspace& workspace, const std::string& name, const std::string& generation);

}  // namespace envforge
