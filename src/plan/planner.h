// Planning is a pure function of the manifest, the hosts and the matrix.
#pragma once

#include "model/finding.h"
#include "plan/reasons.h"
#include "plan/suggest.h"

namespace envforge::plan {

struct HostPlan {
  host::Host host;
  std::optional<Choice> choice;  ///< absent when nothing fits
  std::vector<Reason> reasons;
  Findings findings;
  std::vector<Suggestion> suggestions;
};

struct Plan {
  /// Hosts of one platform that have one stack, and so share an entry of the lock.
  struct Group {
    Choice choice;
    host::Hosts hosts;

    [[nodiscard]] bool serves(const HostPlan& plan) const {
      return plan.choice == choice && plan.host.platform.is_same_kind(hosts.at(0).platform);
    }
  };

  std::vector<HostPlan> hosts;

  [[nodiscard]] bool ok() const;
  [[nodiscard]] std::vector<Group> groups() const;
  /// Each distinct choice once, in the order of the hosts.
  [[nodiscard]] std::vector<Choice> choices() const;
};

/// With `previous`, the plan changes as little of that stack as it can.
Plan make_plan(const Matrix& matrix, const manifest::Manifest& written, const std::vector<host::Host>& hosts,
               const Stack* previous = nullptr);

/// Tells each host that has a stack whether `forward_compat: allow` would give it a newer one. That takes a
/// second plan.
void suggest_forward_compat(const Matrix& matrix, manifest::Manifest manifest, Plan& plan);

/// Returns the findings about running `choice` on `host`. If one is an error, the stack does not fit.
Findings check_fit(const Matrix& all_tables, const manifest::Manifest& manifest, const Choice& choice,
                   const host::Host& host);

/// Returns the index of the choice that a host takes. That is the best one that fits, from the first row that
/// has one.
std::optional<std::size_t> pick(const Matrix& matrix, const manifest::Manifest& manifest,
                                const std::vector<Choice>& choices, const host::Host& host);

}  // namespace envforge::plan
