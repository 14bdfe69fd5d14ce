// Python compiles a module when it first imports it. New generations take over what others have compiled, so
// that this happens once and no install waits for it.
#pragma once

#include "generation/environment.h"

namespace envforge {

/// The current generations that have the most of these store entries, apart from those that have none.
std::vector<Generation> generations_with(const Home& home, const Strings& keys);

/// Hard-links the bytecode that `donor` has for any module in `files` into the generation at `root`. Python
/// replaces such a file and never edits it, so the two cannot disturb each other.
void share_bytecode(const Generation& donor, const fs::path& root, const Listing& files, ThreadPool& pool);

}  // namespace envforge
