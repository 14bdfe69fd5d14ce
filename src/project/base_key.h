// The `base` key, with which a manifest becomes a layer on another one.
#pragma once

#include "lock/lock.h"
#include "manifest/manifest.h"
#include "os/files.h"
#include "plan/matrix.h"

namespace envforge::project {

/// The real path of the base's manifest. `layer` is the file that names it.
fs::path base_path_of(const manifest::Base& base, const fs::path& layer);

/// Returns one manifest with the keys of both, so that a copy of it needs no other file.
manifest::Manifest merge_with_base(const manifest::Manifest& own, const fs::path& file,
                                   const manifest::Manifest& base, const fs::path& base_file,
                                   const plan::Matrix& matrix);

/// The entries of the base's lock, with paths that start at the layer's folder. It throws if that lock is
/// missing or out of date.
std::vector<lock::Entry> entries_of_base(const manifest::Base& base, const fs::path& layer);

}  // namespace envforge::project
