// A generation's launcher. If its stacks are for several processors, a script picks one of several launchers.
#pragma once

#include "generation/generation.h"

namespace envforge {

void write_launcher(const Generation& stack, const std::string& name, bool for_several_processors);
/// envforge has only the launcher for its own processor, so the others pass from generation to generation.
void take_over_launchers(const Generation& earlier, const Generation& generation);
/// Gives a generation that another kind of machine has built the launcher for this one, if it may.
void add_own_launcher(const Generation& generation);

}  // namespace envforge
