#pragma once

#include <set>

#include "home/home.h"

namespace envforge {

struct CollectOptions {
  unsigned keep = 1;  ///< how many rollbacks stay possible
  bool dry_run = false;
  bool shared_packages = false;    ///< free packages even if this is the store that other users read
  std::set<std::string> spared{};  ///< the keys of packages that other users need
  std::optional<std::set<std::string>> only{};  ///< if set, no other package and no cache is freed
};

struct Garbage {
  std::string kind;  ///< generation, package, scratch or cache
  std::string name;
  std::uint64_t bytes = 0;
};

/// Frees what no kept generation, running job or running envforge needs. It waits for none of them.
std::vector<Garbage> collect_garbage(const Home& home, const CollectOptions& options, Reporter& reporter);

}  // namespace envforge
