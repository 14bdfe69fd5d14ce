#include "pipeline/locking.h"

#include <fmt/format.h>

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

Version lowest_glibc(const std::vector<host::Host>& hosts) {
  return std::ranges::min(hosts, {}, &host::Host::glibc).glibc;
}

}  // namespace

NoStack::NoStack(const plan::Plan& plan)
    : NoStack(plan.hosts.size() == 1
                  ? fmt::format("no stack fits this host ({})", plan.hosts[0].host.summary())
                  : "no stack fits some of these hosts",
              refusals_in(plan)) {}

std::string staleness(const lock::Lock& lock, const plan::Matrix& matrix, const manifest::Manifest& manifest,
                      const std::vector<host::Host>& hosts) {
  if (lock.manifest != manifest::digest(manifest)) return "the manifest has changed since it was written";
  for (const host::Host& host : hosts) {
    if (lock::entry_for(lock, matrix, manifest, host) == nullptr)
      return fmt::format("none of its entries fits {} ({})", host.name, host.summary());
  }
  return {};
}

lock::Entry Locker::resolve(const plan::Choice& choice, const std::vector<host::Host>& hosts,
                            const lock::Entry* previous, bool same_manifest) const {
  const Version lowest = lowest_glibc(hosts);
  const std::string deed = build::resolving_deed(manifest_.rows.at(choice.row));
  sources::ResolveOptions options{
      std::min(lowest, Version("2.28")), consent_.covers(deed), previous,
      same_manifest && previous != nullptr && previous->choice.row == choice.row,
      [&](const lock::Packages& packages) { return supplier_.interpreter(packages); }};
  const auto attempt = [&] {
    return sources::resolve(supplier_.clients(), matrix_, manifest_.rows.at(choice.row), choice, options);
  };
  const auto for_any_glibc = [&] {
    try {
      return attempt();
    } catch (const sources::Unavailable& refusal) {
      // 2.28 lets the lock serve older machines too, but it is not worth failing for.
      if (lowest == options.glibc || refusal.exit() == Exit::failed) throw;
      options.glibc = lowest;
      return attempt();
    }
  };
  lock::Entry entry;
  try {
    entry = for_any_glibc();
  } catch (const sources::NeedsBuild& refusal) {
    supplier_.clients().reporter().note(refusal.what());
    consent_.require({deed});
    options.allow_build = true;
    options.glibc = std::min(lowest, Version("2.28"));
    entry = for_any_glibc();
  }
  if (options.allow_build && !build::source_deeds(entry, matrix_).empty()) consent_.require({deed});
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
    return lock::entry_for(lock, matrix_, manifest_, host) != nullptr;
  });
  const plan::Plan plan = plan::make_plan(matrix_, manifest_, unserved);
  if (!plan.ok()) throw NoStack(plan);

  for (const plan::Choice& choice : plan.choices()) {
    std::vector<host::Host> takers;
    for (const plan::HostPlan& each : plan.hosts) {
      if (each.choice == choice) takers.push_back(each.host);
    }
    const std::string inputs = sources::inputs_digest(manifest_.rows.at(choice.row), choice.stack);
    const auto same = std::ranges::find_if(old.entries, [&](const lock::Entry& e) {
      return e.inputs == inputs && e.glibc <= lowest_glibc(takers);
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
    std::erase_if(lock.entries, [&](const lock::Entry& e) { return e.choice == entry.choice; });
    lock.entries.push_back(std::move(entry));
  }
  lock::add_gpus(lock, matrix_, manifest_, hosts);
  if (!same_manifest && old.entries.size() > lock.entries.size()) {
    supplier_.clients().reporter().warn(
        "the manifest has changed, so the lock's entries for other machines are gone; run `envforge lock` "
        "with every --host file");
  }
  return lock;
}

}  // namespace envforge::pipeline
