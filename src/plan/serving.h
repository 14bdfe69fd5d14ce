// The stacks of one environment, and the hosts that each of them serves.
#pragma once

#include "host/identical_hosts.h"
#include "lock/lock.h"
#include "plan/rules.h"

namespace envforge::plan {

struct ServedStack {
  lock::Entry entry;
  host::Hosts hosts;
  std::size_t follows = 0;  ///< the place of the installed stack from which it takes over
};

using ServedStacks = std::vector<ServedStack>;

/// Whether the two are the same stack for the same platform. Their packages may differ.
bool is_same_stack(const lock::Entry& a, const lock::Entry& b);
std::vector<host::IdenticalHosts> identical_hosts_of(const Matrix& matrix, const ServedStacks& stacks);

/// Says quickly which of some stacks fit a host.
class StackRanker {
 public:
  StackRanker(const Matrix& matrix, const manifest::Manifest& manifest, const ServedStacks& stacks);

  /// Their places, best first. The host's platform is not looked at.
  [[nodiscard]] std::vector<std::size_t> fitting(const host::Host& host) const;
  /// Every driver at which the answer for this host may change, from the oldest on.
  [[nodiscard]] std::set<Version> turning_points(const host::Host& host) const;

 private:
  const Matrix& matrix_;
  const manifest::Manifest& manifest_;
  std::vector<std::pair<std::size_t, Candidate>> rows_and_stacks_;
};

/// The place of the stack that the host runs, as the launcher chooses it. It is absent if none fits.
std::optional<std::size_t> stack_for(const Matrix& matrix, const manifest::Manifest& manifest,
                                     const ServedStacks& stacks, const host::Host& host);
/// The place of the stack that the host or an identical one was given, whether or not that fits. Failing
/// that, zero.
std::size_t given_stack(const Matrix& matrix, const ServedStacks& stacks, const host::Host& host);

struct Assignment {
  host::Host host;
  const lock::Entry* entry;
};

/// Adds the `installed` stacks' other hosts, each with the stack that it has.
std::vector<Assignment> with_others(const ServedStacks& installed, std::vector<Assignment> wanted);

/// Groups the hosts by their entries. Each stack stays in the place of the `installed` one that it follows,
/// since paths into the first stack have been given out.
ServedStacks arrange(const Matrix& matrix, const ServedStacks& installed,
                     const std::vector<Assignment>& wanted);

/// One host that has the GPUs of all, for an audit. It has a driver only if they all have the same.
host::Host merged(const host::Hosts& hosts);

}  // namespace envforge::plan
