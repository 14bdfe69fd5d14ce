// What reading and writing a lock share.
#pragma once

#include <array>

#include "lock/lock.h"

namespace envforge::lock {

constexpr unsigned current_format = 3;

struct PackageList {
  const char* key;
  Packages Entry::*packages;
};

/// In the order in which they are written. Format 1 has all but the last.
constexpr std::array<PackageList, 5> package_lists{{{"cuda", &Entry::cuda},
                                                    {"interpreter", &Entry::interpreter},
                                                    {"python", &Entry::python},
                                                    {"toolchain", &Entry::toolchain},
                                                    {"build_tools", &Entry::build_tools}}};

/// The number of lines of packages in an entry.
inline std::size_t count_files(const Entry& entry) {
  std::size_t count = 0;
  for (const PackageList& list : package_lists) count += (entry.*list.packages).size();
  return count;
}

}  // namespace envforge::lock
