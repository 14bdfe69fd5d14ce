// How much of the disk environments take.
#pragma once

#include "generation/environment.h"

namespace envforge {

/// Without `with_linked`, files that are linked from the store are left out.
std::uint64_t size_of(const fs::path& folder, bool with_linked);

struct DiskUse {
  std::uint64_t own = 0;     ///< its own files, and the packages that no other environment has
  std::uint64_t shared = 0;  ///< the packages that others have too, or that come from a shared store
};

/// Measures the current generations of a home. Each entry of the store is measured once.
class DiskMeter {
 public:
  explicit DiskMeter(const Home& home);

  DiskUse measure(const Generation& generation);

 private:
  std::uint64_t size_of_entry(const fs::path& folder);

  fs::path store_;
  std::map<std::string, unsigned> users_;
  std::map<fs::path, std::uint64_t> sizes_;
};

}  // namespace envforge
