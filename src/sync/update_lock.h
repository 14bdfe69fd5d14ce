// The first half of a sync. `lock`, `mirror` and `bundle` need no more.
#pragma once

#include "sync/client_solver.h"
#include "sync/project_files.h"

namespace envforge {

struct LockRequest {
  host::Hosts hosts;
  RelockOptions relocking{};
  bool locked = false;  ///< it is an error if the lock has to change
  bool relax = false;   ///< the manifest's pins may move too
  bool says_why = true;
  std::string locked_by = "--locked";
  /// If it is set and the manifest has `code`, the user is asked once for all that locking and installing
  /// need.
  Frontend* frontend = nullptr;
};

/// Makes the lock current for the hosts, in memory. Returns what --relax has changed.
Relaxations update_lock(const plan::Matrix& matrix, ProjectFiles& files, Solver& solver,
                        const build::Consent& consent, const LockRequest& request);

}  // namespace envforge
