// What `list` and `info` both show of an environment.
#pragma once

#include "cli/output/render.h"
#include "commands/inventory.h"

namespace envforge::cli {

std::string day_of(Time time);
/// The fields for its stacks, its size, its times and its damage.
Json upkeep_json(const plan::ServedStacks& stacks, const Upkeep& upkeep);

}  // namespace envforge::cli
