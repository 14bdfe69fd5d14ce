#include "pipeline/locking.h"

#include <fmt/format.h>

#include "plan/lock_entries.h"
#include "sources/resolve.h"

namespace envforge::pipeline {

namespace {

Findings refusals_in(const plan::Plan& plan) {
  Findings findings;
  for (const plan::HostPlan& each : plan.hosts) {
    if (each.choice) continue;
    for (Finding finding : each.findings) {
      if (plan.hosts.size() > 1) finding.message = each.host.name + ": " + finding.message;
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

/// The hosts' platform, with the oldest glibc among them.
Platform common_platform(const std::vector<host::Host>& hosts) {
  return std::ranges::min(hosts, {}, [](const host::Host& host) { return host.platform.glibc; }).platform;
}

/// Resolves for the default glibc if it can, so that the lock also serves older machines than those at hand.
lock::Entry resolve_portably(sources::Supplier& supplier, const plan::Matrix& matrix,
                             const manifest::Request& request, const Choice& choice,
                             const sources::ResolveOptions& options) {
  if (options.platform.glibc > Platform().glibc) {
    sources::ResolveOptions portable = options;
    portable.platform.glibc = Platform().glibc;
    try {
      return sources::resolve(supplier, matrix, request, choice, portable);
    } catch (const sources::Unavailable& refusal) {
      if (refusal.reason() == sources::Unavailable::Reason::not_listed) throw;
    }
  }
  return sources::resolve(supplier, matrix, request, choice, options);
}

}  // namespace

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

lock::Entry Locker::resolve(const Choice& choice, const std::vector<host::Host>& hosts,
                            const lock::Entry* previous, bool same_manifest) const {
  const manifest::Request& request = manifest_.rows.at(choice.row);
  const build::CodeToApprove build_scripts = build::code_for_resolving(request);
  sources::ResolveOptions options{common_platform(hosts), consent_.covers(build_scripts), previous,
                                  same_manifest && previous != nullptr && previous->choice.row == choice.row};
  lock::Entry entry;
  try {
    entry = resolve_portably(supplier_, matrix_, request, choice, options);
  } catch (const sources::Unavailable& refusal) {
    if (refusal.reason() != sources::Unavailable::Reason::needs_build) throw;
    supplier_.clients().reporter().note(refusal.what());
    consent_.require({build_scripts});
    options.allow_build = true;
    entry = resolve_portably(supplier_, matrix_, request, choice, options);
  }
  if (options.allow_build && !build::code_in_source_packages(entry, matrix_).empty())
    consent_.require({build_scripts});
  if (entry.choice == choice) return entry;
  supplier_.clients().reporter().warn(fmt::format(
      "the framework's real wheels differ from the tables; the stack is {}", entry.choice.stack.summary()));
  for (const host::Host& host : hosts) {
    Findings findings = plan::check_fit(matrix_, manifest_, entry.choice, host);
    if (has_error(findings))
      throw NoStack(fmt::format("{} does not fit {}; ask for an older framework",
                                entry.choice.stack.summary(), host.name),
                    std::move(findings));
  }
  return entry;
}

lock::Lock Locker::update(const lock::Lock& old, const std::vector<host::Host>& hosts) const {
  lock::Lock lock{manifest::digest(manifest_), {}};
  const bool same_manifest = old.manifest == lock.manifest;
  if (same_manifest) lock.entries = old.entries;
  std::vector<host::Host> unserved = hosts;
  std::erase_if(unserved, [&](const host::Host& host) {
    return plan::entry_for(lock, matrix_, manifest_, host) != nullptr;
  });
  const plan::Plan plan = require_plan(matrix_, manifest_, unserved);

  for (const Choice& choice : plan.choices()) {
    std::vector<host::Host> takers;
    for (const plan::HostPlan& each : plan.hosts) {
      if (each.choice == choice) takers.push_back(each.host);
    }
    const std::string inputs = sources::inputs_digest(manifest_.rows.at(choice.row), choice.stack);
    const auto same = std::ranges::find_if(old.entries, [&](const lock::Entry& e) {
      return e.inputs == inputs && common_platform(takers).can_run(e.platform);
    });
    const auto similar = std::ranges::find_if(
        old.entries, [&](const lock::Entry& e) { return e.choice.stack.python == choice.stack.python; });
    lock::Entry entry =
        same != old.entries.end()
            ? *same
            : resolve(choice, takers, similar != old.entries.end() ? &*similar : nullptr, same_manifest);
    entry.choice.row = choice.row;
    if (manifest_.steps.empty() && !manifest_.rows.at(choice.row).toolchain) entry.gpus.clear();
    // An entry for an older glibc serves the newer one too.
    std::erase_if(lock.entries, [&](const lock::Entry& e) {
      return e.choice == entry.choice && e.platform.is_same_kind(entry.platform);
    });
    lock.entries.push_back(std::move(entry));
  }
  plan::add_gpus(lock, matrix_, manifest_, hosts);
  if (!same_manifest && old.entries.size() > lock.entries.size()) {
    supplier_.clients().reporter().warn(
        "the manifest has changed, so the lock's entries for other machines are gone; run `envforge lock` "
        "with every --host file");
  }
  return lock;
}

}  // namespace envforge::pipeline
