#include "locking/no_stack.h"

#include <fmt/format.h>

namespace envforge {

Findings refusals_in(const plan::Plan& plan) {
  Findings findings;
  for (const plan::HostPlan& each : plan.hosts) {
    if (each.choice) continue;
    for (Finding finding : each.findings) {
      if (plan.hosts.size() > 1) finding.message = each.host.label() + ": " + finding.message;
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

NoStack::NoStack(const plan::Plan& plan)
    : NoStack(plan.hosts.size() == 1
                  ? fmt::format("no stack fits this host ({})", plan.hosts[0].host.summary())
                  : "no stack fits some of these hosts",
              refusals_in(plan)) {}

plan::Plan require_plan(const plan::Matrix& matrix, const manifest::Manifest& manifest,
                        const std::vector<host::Host>& hosts, const Stack* previous) {
  plan::Plan plan = plan::make_plan(matrix, manifest, hosts, previous);
  if (!plan.ok()) throw NoStack(plan);
  return plan;
}

void raise_refusal(const Refusal& refusal) {
  if (refusal.findings.empty()) throw Error(refusal.error);
  throw NoStack(refusal.error.what(), refusal.findings);
}

}  // namespace envforge
