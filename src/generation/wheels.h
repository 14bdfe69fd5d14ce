// Installs wheels from the store, as the wheel format and the standard for installed projects ask.
#pragma once

#include "generation/placing.h"
#include "layout/cuda_layout.h"
#include "layout/venv.h"

namespace envforge {

struct StoredWheel {
  Unpacked unpacked;
  std::string url{};         ///< where the manifest says that it is; empty for a wheel from an index
  bool is_borrowed = false;  ///< it is in another user's store
};

/// By package, the paths that decide what a command means: programs on the search path, and pip's modules.
using Commands = std::map<std::string, Strings>;

struct PlacedWheels {
  Listing listing;  ///< the files that are as the store has them
  Strings written;  ///< the others, which are not hashed yet
  Commands commands;
};

/// Folders are never links. Paths in the result start at the venv.
PlacedWheels place_wheels(std::vector<StoredWheel> wheels, const Venv& venv, const FilePlacer& files,
                          bool copies_headers, ThreadPool& pool);

}  // namespace envforge
