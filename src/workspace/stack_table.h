#pragma once

#include "activate/stack_table.h"
#include "generation/recipe.h"
#include "plan/serving.h"

namespace envforge {

/// Asks the planner about every known GPU and driver, for the systems of the stacks' hosts and of `own`.
activate::StackTable make_stack_table(const plan::Matrix& matrix, const Recipe& recipe,
                                      const plan::ServedStacks& stacks, const host::Host& own);

}  // namespace envforge
