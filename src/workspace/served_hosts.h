// A generation's records of the hosts that each of its stacks serves.
#pragma once

#include "generation/generation.h"
#include "generation/recipe.h"
#include "plan/serving.h"
#include "workspace/workspace.h"

namespace envforge {

/// Reads one copy of the record. There is a list for each stack.
std::vector<host::Hosts> read_served_hosts(const fs::path& file, const plan::Matrix& matrix);

/// The generation's stacks. It throws if the records no longer say what one of them is.
plan::ServedStacks stored_stacks(Workspace& workspace, const Generation& generation);
/// The same, with entries that lack their packages.
plan::ServedStacks stacks_without_packages(Workspace& workspace, const Generation& generation);
/// The same, but such a stack gets an empty entry, so that its hosts are not forgotten.
plan::ServedStacks readable_stacks(Workspace& workspace, const Generation& generation);
host::Hosts all_hosts(const plan::ServedStacks& stacks);

bool has_same_hosts(Workspace& workspace, const Generation& generation, const plan::ServedStacks& stacks);
/// Writes the hosts, the launcher's table, and what this machine is now.
void record_hosts(Workspace& workspace, const Generation& generation, const Recipe& recipe,
                  const plan::ServedStacks& stacks);

}  // namespace envforge
