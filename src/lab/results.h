// The `check --json` results of a lab's machines, side by side.
#pragma once

#include "lock/lock.h"

namespace envforge::lab {

struct Result {
  std::string host;
  std::string gpu;
  std::string driver;
  std::string stack;
  std::string verdict;           ///< passed, failed, not-tested, or unreadable
  std::string cause;             ///< of the first error
  double images_per_second = 0;  ///< of its slowest GPU; zero if none was tested
  Strings drift;
  std::string slow;  ///< by how much, against the others with the same GPU
};

/// A file that holds no result gets a row that says so. With no `lock`, drift is from what most machines
/// have.
std::vector<Result> compare_results(const std::vector<fs::path>& files, const lock::Lock* lock);

/// The heading first.
std::vector<Strings> result_rows(const std::vector<Result>& results);
std::string results_page(const std::vector<Result>& results);
std::string results_summary(const std::vector<Result>& results);

}  // namespace envforge::lab
