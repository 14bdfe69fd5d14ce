// The use cases that compare generations and move between them.
#pragma once

#include "pipeline/difference.h"
#include "pipeline/workspace.h"

namespace envforge::pipeline {

/// Each side is an environment, NAME@GENERATION, or a lock. If `b` is empty, `a` is compared with its own
/// lock.
std::vector<Difference> diff(Workspace& workspace, const std::string& a, const std::string& b);

struct RolledBack {
  unsigned from = 0;
  unsigned to = 0;
  std::string stack_summary;
  std::vector<Difference> differences;
  bool is_held = false;  ///< it is not the newest, so `run` leaves it behind its project
};

/// `generation` is a number, or empty for the one before the current.
RolledBack rollback(Workspace& workspace, const std::string& name, const std::string& generation);

}  // namespace envforge::pipeline
