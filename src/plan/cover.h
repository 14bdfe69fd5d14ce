#pragma once

#include <cstddef>
#include <vector>

namespace envforge::plan {

/// Each host lists the stacks that it accepts, best first, and no list is empty. Returns the smallest set of
/// stacks in which every host finds one. Among sets of that size, it takes the one that the hosts rank
/// highest.
std::vector<std::size_t> fewest_stacks(const std::vector<std::vector<std::size_t>>& accepted);

}  // namespace envforge::plan
