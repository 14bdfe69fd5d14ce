// What an edited file held when it was installed, so that the edit can be shown as a patch.
#pragma once

#include "generation/generation.h"
#include "home/home.h"

namespace envforge {

/// Packs the texts among `paths`, which the store does not have, into one of the generation's records.
void keep_originals(const Generation& generation, const Strings& paths, const Listing& listing);

/// The folders that its packages came from, in this home's store and in a shared one.
std::vector<fs::path> store_entries_of(const Home& home, const Generation& generation);

/// The first contents of these files, by path. One that is nowhere to be found is left out.
StringMap find_originals(const Home& home, const Generation& generation, const Strings& paths);

}  // namespace envforge
