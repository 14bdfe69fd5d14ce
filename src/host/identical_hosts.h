// A machine keeps the stack that it was given, and takes that of an identical one if it was given none.
#pragma once

#include "host/host.h"
#include "util/text.h"

namespace envforge::host {

/// Machines that have the same driver and GPUs, and that were given one stack of an environment.
struct IdenticalHosts {
  std::size_t stack = 0;
  Host like;  ///< its GPUs have the catalog's names
  Strings names;
};

/// Whether the two are one machine, perhaps with another driver. The name alone would not do, since
/// containers and cloned machines share names.
bool is_same_machine(const Host& a, const Host& b);
/// Whether the host has the group's GPUs and driver. A driver that was given as 580 matches 580.65.06.
bool is_one_of(const IdenticalHosts& group, const Host& host);

/// Returns the one of `stacks` that the host or the most similar one was given, or else the first. `stacks`
/// must not be empty, and the host's GPUs must have the catalog's names.
std::size_t stack_of_nearest_host(const std::vector<IdenticalHosts>& known, const Host& host,
                                  const std::vector<std::size_t>& stacks);

}  // namespace envforge::host
