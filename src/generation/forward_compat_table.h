#pragma once

#include "activate/stack_table.h"
#include "lock/lock.h"
#include "plan/matrix.h"

namespace envforge {

/// The planner's answers to whether a machine runs the entry with its own driver or through the package, for
/// every known GPU and driver. They do not depend on the hosts that the environment is for.
activate::StackTable make_forward_compat_table(const plan::Matrix& matrix, const lock::Entry& entry,
                                               const std::string& name);

}  // namespace envforge
