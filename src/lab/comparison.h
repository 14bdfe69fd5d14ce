// The results of a lab's machines, compared with each other and with its lock.
#pragma once

#include "host/host.h"
#include "lab/result.h"
#include "lock/lock.h"

namespace envforge::lab {

struct DriftedPackage {
  std::string name;
  std::string installed;  ///< empty if the machine lacks it
  std::string expected;   ///< empty if it should not be there
};

struct Compared {
  Result result;
  Strings drift{};
  std::vector<DriftedPackage> drifted{};
  std::string slow{};  ///< by how much, against the others with the same GPU
};

struct Expectations {
  const lock::Lock* lock = nullptr;  ///< without one, each machine is compared with what most of them have
  host::Hosts hosts{};               ///< each of these that has no result gets a row that says so
  std::chrono::hours max_age{};      ///< a result that is this much older than the newest is outdated
};

/// The rows are sorted by host. Apart from that sorting, the time grows in proportion to the results.
std::vector<Compared> compare_results(std::vector<Result> results, const Expectations& expected);

}  // namespace envforge::lab
