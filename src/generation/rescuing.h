// Which of a stack's files go under rescued/.
#pragma once

#include "generation/environment.h"

namespace envforge {

/// Saves these files of the stack, and returns their folder.
fs::path rescue_files(const Home& home, const Environment& environment, const Generation& stack,
                      const Strings& files);

/// Saves all the user's work in the stack, apart from what the current generation has too.
void rescue_before_deleting(const Home& home, const Environment& environment, const Generation& stack,
                            Reporter& reporter);

}  // namespace envforge
