#include "sync/stacks_to_serve.h"

#include <fmt/format.h>

#include "plan/keeping.h"
#include "plan/lock_entries.h"
#include "workspace/generations.h"
#include "workspace/served_hosts.h"
#include "workspace/site_hosts.h"

namespace envforge {

namespace {

/// A machine that had no GPU when it was last seen has had its driver installed since.
bool is_among(const host::Host& known, const host::Hosts& hosts) {
  return std::ranges::any_of(hosts, [&](const host::Host& host) {
    return host::is_same_machine(host, known) ||
           (host.name == known.name && known.gpus.empty() && host.platform.is_same_kind(known.platform));
  });
}

/// For a host that the command is not about. It keeps its stack if it can, and gets null if nothing fits it.
const lock::Entry* entry_for_absent(const plan::Matrix& matrix, const Recipe& recipe, const host::Host& host,
                                    const lock::Entry& installed, bool has_same_manifest) {
  const lock::Lock& lock = recipe.lock.content();
  for (const lock::Entry& entry : lock.entries) {
    if (plan::is_same_stack(entry, installed) &&
        !has_error(plan::check_fit(matrix, recipe.manifest, entry.choice, host)))
      return &entry;
  }
  const lock::Entry* locked = plan::entry_for(lock, matrix, recipe.manifest, host);
  return locked == nullptr && has_same_manifest && !installed.inputs.empty() ? &installed : locked;
}

bool is_made_from(const Generation& generation, const std::string& manifest_digest) {
  try {
    return generation.installed_lock().manifest == manifest_digest;
  } catch (const DamagedRecord&) {
    return false;
  }
}

/// A login node needs no stack of its own, if it can take one that the others need.
void assign_hosts_at_hand(const plan::Matrix& matrix, const InstallRequest& request,
                          std::vector<plan::Assignment>& wanted) {
  const Recipe& recipe = request.recipe;
  std::vector<plan::Assignment> at_hand;
  for (const host::Host& host : request.hosts) {
    if (!host.gpus.empty())
      at_hand.push_back({host, plan::entry_for(recipe.lock.content(), matrix, recipe.manifest, host)});
  }
  wanted.insert(wanted.begin(), at_hand.begin(), at_hand.end());
  for (const host::Host& host : request.hosts) {
    if (!host.gpus.empty()) continue;
    const auto shared = std::ranges::find_if(wanted, [&](const plan::Assignment& other) {
      return !other.host.gpus.empty() && host.platform.can_run(other.entry->platform);
    });
    wanted.push_back({host, shared != wanted.end()
                                ? shared->entry
                                : plan::entry_for(recipe.lock.content(), matrix, recipe.manifest, host)});
  }
}

}  // namespace

plan::ServedStacks stacks_from_lock(Workspace& workspace, const Environment& environment,
                                    const InstallRequest& request) {
  const plan::Matrix& matrix = workspace.matrix();
  const std::optional<Generation> current = environment.current();
  const plan::ServedStacks installed = current ? readable_stacks(workspace, *current) : plan::ServedStacks();
  std::vector<plan::Assignment> wanted;
  host::Hosts left_out;
  for (const plan::ServedStack& stack : installed) {
    std::optional<bool> has_same_manifest;
    for (const host::Host& host : stack.hosts) {
      if (is_among(host, request.hosts)) continue;
      if (!has_same_manifest)
        has_same_manifest = is_made_from(*current, request.recipe.lock.content().manifest);
      const lock::Entry* entry = request.only_these_hosts ? nullptr
                                                          : entry_for_absent(matrix, request.recipe, host,
                                                                             stack.entry, *has_same_manifest);
      if (entry != nullptr) wanted.push_back({host, entry});
      if (entry == nullptr && !host.gpus.empty()) left_out.push_back(host);
    }
  }
  assign_hosts_at_hand(matrix, request, wanted);
  plan::ServedStacks stacks = plan::arrange(matrix, installed, wanted);
  std::erase_if(left_out, [&](const host::Host& host) {
    return plan::stack_for(matrix, request.recipe.manifest, stacks, host);
  });
  if (!left_out.empty())
    workspace.frontend().warn(
        fmt::format("{} will have no stack for {}, since {}", environment.name(), names_of(left_out),
                    request.only_these_hosts
                        ? "it is now only for the hosts that you gave"
                        : "no entry of the lock fits; `envforge plan` with their host files says why"));
  return stacks;
}

host::Hosts hosts_to_lock(Workspace& workspace, const Environment& environment, const InstallRequest& request,
                          const lock::Lock& lock) {
  const plan::Matrix& matrix = workspace.matrix();
  const manifest::Manifest& manifest = request.recipe.manifest;
  const std::optional<Generation> current = environment.current();
  host::Hosts hosts = request.hosts;
  if (!current || request.only_these_hosts || is_made_from(*current, manifest::digest(manifest)))
    return hosts;
  host::Hosts others = all_hosts(readable_stacks(workspace, *current));
  std::erase_if(others, [&](const host::Host& host) {
    return host.gpus.empty() || is_among(host, hosts) ||
           plan::earlier_entry_for(matrix, manifest, lock.entries, host) != nullptr;
  });
  if (others.empty()) return hosts;
  for (const plan::HostPlan& each : plan::make_plan(matrix, manifest, others).hosts) {
    if (each.choice) hosts.push_back(each.host);
  }
  return hosts;
}

std::vector<host::Host> hosts_for(Workspace& workspace, const HostOptions& options, const host::Host& base) {
  const host::Host& own = workspace.machine().host;
  std::vector<host::Host> hosts = choose_hosts(options, workspace.matrix(), base);
  std::stable_partition(hosts.begin(), hosts.end(),
                        [&](const host::Host& host) { return host.kind() == own.kind(); });
  std::stable_partition(hosts.begin(), hosts.end(),
                        [&](const host::Host& host) { return host.name == own.name; });
  return hosts;
}

void add_site_hosts(Workspace& workspace, const manifest::Manifest& manifest, const lock::Lock* fixed_lock,
                    bool all_must_fit, host::Hosts& hosts) {
  const HostOptions site = with_site_hosts(workspace, {});
  if (site.files.empty()) return;
  const plan::Matrix& matrix = workspace.matrix();
  host::Hosts served;
  host::Hosts left_out;
  for (const plan::HostPlan& each :
       plan::make_plan(matrix, manifest, hosts_for(workspace, site, hosts.at(0))).hosts) {
    const bool fits = fixed_lock != nullptr
                          ? plan::entry_for(*fixed_lock, matrix, manifest, each.host) != nullptr
                          : each.choice.has_value();
    (fits || all_must_fit ? served : left_out).push_back(each.host);
  }
  if (!left_out.empty())
    workspace.frontend().warn(
        fmt::format("there will be no stack for {}; {}", names_of(left_out),
                    fixed_lock != nullptr ? "the lock has no entry that fits, and `envforge lock` adds one"
                                          : "`envforge plan` says why"));
  if (!served.empty()) hosts = served;
}

host::Host usual_host(Workspace& workspace, const std::optional<Generation>& current) {
  const host::Host& own = workspace.machine().host;
  if (!own.gpus.empty() || !current) return own;
  const host::Host stored = stored_host_or_own(workspace, own_stack(workspace, *current));
  return stored.platform.is_native() ? stored : own;
}

}  // namespace envforge
