// How much of the disk environments take.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "generation/environment.h"

namespace envforge {

/// Without `with_linked`, files that are linked from the store are left out.
std::uint64_t size_of(const fs::path& folder, bool with_linked);

/// Notes in a new generation how large its own files are, for a list that has no time to look at each.
/// It measures while `meanwhile` runs, and writes afterwards.
void record_size(const Generation& generation, const std::function<void()>& meanwhile);

struct DiskUse {
  std::uint64_t own =
      0;  ///< the files of all its generations, and the packages that no other environment has
  std::uint64_t shared =
      0;  ///< the packages that others have too, or that come from a shared store or a base
};

/// Measures the environments of a home. Each entry of the store is measured once.
class DiskMeter {
 public:
  /// Without `reads_files`, a generation's size is the one that it was made with, unless pip has changed it
  /// since.
  DiskMeter(const Home& home, bool reads_files);
  DiskUse measure(const Environment& environment);

 private:
  std::uint64_t size_of_entry(const fs::path& folder);
  [[nodiscard]] std::uint64_t size_of_own_files(const Environment& environment) const;

  bool reads_files_;
  std::map<std::string, std::set<fs::path>>
      entries_;                         ///< the folders in any store that each environment needs
  std::map<fs::path, unsigned> users_;  ///< how many environments need each entry of this home's store
  std::map<fs::path, std::uint64_t> sizes_;
};

}  // namespace envforge
