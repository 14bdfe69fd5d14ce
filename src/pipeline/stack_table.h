#pragma once

#include "activate/stack_table.h"
#include "plan/serving.h"
#include "prefix/recipe.h"

namespace envforge::pipeline {

/// Asks the planner about every known GPU and driver, for the systems of the stacks' hosts and of `own`.
activate::StackTable make_stack_table(const plan::Matrix& matrix, const prefix::Recipe& recipe,
                                      const plan::ServedStacks& stacks, const host::Host& own);

}  // namespace envforge::pipeline
