// Through what an installed package can affect other programs of its environment.
#pragma once

#include "generation/generation.h"

namespace envforge {

struct Footprint {
  std::string contents;  ///< a hash, which is equal in two generations if the package's code is
  Strings modules{};     ///< its top-level ones, and `*` if it acts whenever Python starts
  Strings plugin_for{};  ///< the modules that may load it by themselves
  bool has_libraries = false;

  bool operator==(const Footprint&) const = default;
};

/// By the name of each package's folder of metadata.
std::map<std::string, Footprint> footprints_in(const Generation& generation);

}  // namespace envforge
