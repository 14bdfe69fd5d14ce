// What a changed driver or GPU means for an environment. `regenerate` acts on it, and `forecast` shows it.
#pragma once

#include "lock/lock.h"
#include "plan/planner.h"
#include "plan/serving.h"

namespace envforge {

struct Replan {
  host::Host host;
  Choice before;
  Choice after;
  Findings broken;        ///< why the stack that the host had no longer fits
  Findings findings;      ///< about `after` on this host
  bool is_locked = true;  ///< false if `after` has yet to be resolved

  [[nodiscard]] bool keeps_stack() const { return before == after && broken.empty(); }
};

/// It refers to its arguments, which must outlive it.
class Replanner {
 public:
  Replanner(const plan::Matrix& matrix, const manifest::Manifest& manifest, const lock::Lock& lock,
            const plan::ServedStacks& installed)
      : matrix_(matrix), manifest_(manifest), lock_(lock), installed_(installed) {}

  /// The stack that the host has been using, though it may no longer fit.
  [[nodiscard]] const Choice& stack_of(const host::Host& host) const;
  /// Keeps `before` if it fits. Otherwise it takes another installed stack, or the lock's entry as the rest
  /// of the lab does, or else plans the smallest change. It throws NoStack if nothing fits.
  [[nodiscard]] Replan least_change(const host::Host& host, const Choice& before);
  /// For a host whose platform the lock has no entry for.
  [[nodiscard]] Replan for_new_platform(const host::Host& host, const Choice& before);
  [[nodiscard]] Replan move_to(const host::Host& host, const Choice& before, const Choice& after) const;

 private:
  Replan plan_anew(const host::Host& host, const Choice& before);

  const plan::Matrix& matrix_;
  const manifest::Manifest& manifest_;
  const lock::Lock& lock_;
  const plan::ServedStacks& installed_;
  std::map<Strings, plan::Plan> planned_;  ///< a lab has many hosts but few kinds of host
};

}  // namespace envforge
