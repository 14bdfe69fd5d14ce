// What becomes of a lock's entries when the manifest changes.
#pragma once

#include "lock/lock.h"
#include "plan/planner.h"

namespace envforge::plan {

/// Returns the stacks that the row would plan and that `stack` may have been resolved from. There are none if
/// the row rules the stack out.
std::vector<Stack> plans_leading_to(const Matrix& matrix, const manifest::Request& row, const Stack& stack);

/// The entry that a host took from an earlier lock, as far as that can be told without its manifest. It may
/// be null.
const lock::Entry* earlier_entry_for(const Matrix& matrix, const manifest::Manifest& manifest,
                                     const std::vector<lock::Entry>& entries, const host::Host& host);

/// A lock does not say which machines use it. These stand in for them: for each kind of GPU that takes
/// `entry`, a host with the oldest driver that does.
std::vector<host::Host> stand_ins_for(const Matrix& matrix, const manifest::Manifest& manifest,
                                      const std::vector<lock::Entry>& entries, const lock::Entry& entry);

/// Plans the least change of `previous`. Unlike with make_plan, a framework that the manifest no longer needs
/// goes. An empty part of `previous` is chosen freely. The hosts must be of one platform.
Plan plan_least_change(const Matrix& all_tables, const manifest::Manifest& manifest,
                       const std::vector<host::Host>& hosts, Stack previous);

}  // namespace envforge::plan
