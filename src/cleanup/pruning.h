// Which generations of an environment are kept.
#pragma once

#include <map>
#include <set>

#include "generation/environment.h"

namespace envforge {

/// The numbers of the current generation and of those that `keep` rollbacks lead to.
std::set<unsigned> kept_numbers(const Environment& environment, unsigned keep);

/// The generations that this home's kept layers are built on, each with the name of one such layer.
std::map<fs::path, std::string> bases_in_use(const Home& home, unsigned keep);

/// Deletes the generations that `gc --keep` would, apart from the newest, and no package. The caller holds
/// the environment's lock. What cannot be deleted stays for gc.
void prune_generations(const Home& home, const Environment& environment, unsigned keep, Reporter& reporter);

}  // namespace envforge
