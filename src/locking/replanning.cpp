#include "locking/replanning.h"

#include <fmt/format.h>

#include "locking/no_stack.h"
#include "plan/lock_entries.h"

namespace envforge {

namespace {

Finding other_platform(const host::Host& host) {
  return {Cause::wrong_library, Severity::error, fmt::format("it is not for {}", host.platform.name()), ""};
}

}  // namespace

const Choice& Replanner::stack_of(const host::Host& host) const {
  for (const plan::ServedStack& stack : installed_) {
    const auto is_it = [&](const host::Host& known) { return host::is_same_machine(known, host); };
    // Several containers may share a name, so the driver has a say too.
    if (std::ranges::any_of(stack.hosts, is_it))
      return installed_[plan::given_stack(matrix_, installed_, host)].entry.choice;
  }
  const std::optional<std::size_t> fitting = plan::stack_for(matrix_, manifest_, installed_, host);
  return installed_.at(fitting ? *fitting : plan::given_stack(matrix_, installed_, host)).entry.choice;
}

Replan Replanner::move_to(const host::Host& host, const Choice& before, const Choice& after) const {
  Replan result{host, before, after, plan::check_fit(matrix_, manifest_, before, host),
                plan::check_fit(matrix_, manifest_, after, host)};
  std::erase_if(result.broken, [](const Finding& finding) { return finding.severity != Severity::error; });
  const auto is_native = [&](const plan::ServedStack& stack) {
    return stack.entry.choice == before && stack.entry.platform.is_same_kind(host.platform);
  };
  if (!installed_.empty() && std::ranges::none_of(installed_, is_native))
    result.broken = {other_platform(host)};
  return result;
}

Replan Replanner::least_change(const host::Host& host, const Choice& before) {
  if (Replan kept = move_to(host, before, before); kept.broken.empty()) return kept;
  if (const auto other = plan::stack_for(matrix_, manifest_, installed_, host))
    return move_to(host, before, installed_[*other].entry.choice);
  if (const lock::Entry* locked = plan::entry_for(lock_, matrix_, manifest_, host))
    return move_to(host, before, locked->choice);
  return plan_anew(host, before);
}

Replan Replanner::for_new_platform(const host::Host& host, const Choice& before) {
  Replan planned = plan_anew(host, before);
  planned.broken = {other_platform(host)};
  return planned;
}

Replan Replanner::plan_anew(const host::Host& host, const Choice& before) {
  const Strings kind{host.kind(), host.summary(), before.stack.summary()};
  if (!planned_.contains(kind)) planned_[kind] = plan::make_plan(matrix_, manifest_, {host}, &before.stack);
  plan::Plan& plan = planned_.at(kind);
  plan.hosts[0].host = host;
  // `forecast` and `regenerate` never change the manifest.
  plan::drop_relax_advice(plan.hosts[0].findings);
  if (!plan.ok()) throw NoStack(plan);
  Replan planned = move_to(host, before, plan.choices().at(0));
  planned.is_locked = false;
  return planned;
}

}  // namespace envforge
