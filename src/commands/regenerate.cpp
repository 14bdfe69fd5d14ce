#include "commands/regenerate.h"

#include <fmt/format.h>

#include <deque>

#include "activate/drift.h"
#include "locking/locker.h"
#include "locking/no_stack.h"
#include "os/interrupt.h"
#include "sync/client_solver.h"
#include "workspace/generations.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

/// On a machine with no GPU, such as a login node, the hosts that the generation serves take its place.
host::Hosts hosts_to_regenerate_for(Workspace& workspace, const plan::ServedStacks& installed,
                                    const HostOptions& options) {
  const host::Host& own = workspace.machine().host;
  host::Hosts base = own.gpus.empty() && options.files.empty() ? all_hosts(installed) : host::Hosts{own};
  // A machine of another platform wants a stack for itself.
  if (std::ranges::none_of(base, [](const host::Host& host) { return host.platform.is_native(); }) &&
      !options.any())
    base = {own};
  if (base.size() == 1 && !own.driver.empty()) base[0].driver = own.driver;
  // Among GPU nodes, a login node takes whatever they have.
  if (std::ranges::any_of(base, [](const host::Host& host) { return !host.gpus.empty(); }))
    std::erase_if(base, [](const host::Host& host) { return host.gpus.empty(); });
  return choose_hosts(options, workspace.matrix(), base);
}

std::vector<Replan> replan(const plan::Matrix& matrix, const Recipe& recipe,
                           const plan::ServedStacks& installed, const host::Hosts& hosts, bool upgrade) {
  Replanner replanner(matrix, recipe.manifest, recipe.lock.content(), installed);
  const plan::Plan fresh = upgrade ? require_plan(matrix, recipe.manifest, hosts) : plan::Plan();
  std::vector<Replan> replans;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const Choice& before = replanner.stack_of(hosts[i]);
    replans.push_back(upgrade ? replanner.move_to(hosts[i], before, fresh.hosts[i].choice.value())
                              : replanner.least_change(hosts[i], before));
  }
  std::stable_partition(replans.begin(), replans.end(),
                        [](const Replan& each) { return !each.keeps_stack(); });
  return replans;
}

/// One for the host's platform comes first.
const lock::Entry* installed_entry(const plan::ServedStacks& installed, const Choice& choice,
                                   const host::Host& host) {
  const lock::Entry* found = nullptr;
  for (const plan::ServedStack& stack : installed) {
    if (stack.entry.choice == choice && (found == nullptr || !found->platform.is_same_kind(host.platform)))
      found = &stack.entry;
  }
  return found;
}

/// The entry for the new stack: an installed one, or the lock's. Failing those, one is resolved and added to
/// the recipe's lock.
lock::Entry entry_after(const Replan& plan, const plan::ServedStacks& installed, Recipe& recipe,
                        const Locker& locker) {
  const auto is_usable = [&](const lock::Entry& entry) {
    return entry.choice == plan.after && plan.host.platform.can_run(entry.platform);
  };
  if (const lock::Entry* own = installed_entry(installed, plan.after, plan.host);
      own != nullptr && (plan.keeps_stack() || is_usable(*own)))
    return *own;
  lock::Lock lock = recipe.lock.content();
  if (const auto locked = std::ranges::find_if(lock.entries, is_usable); locked != lock.entries.end())
    return *locked;
  lock.entries.push_back(value_or_raise(locker.resolve(
      plan.after, {plan.host}, installed_entry(installed, plan.before, plan.host), Interpreter::is_right)));
  recipe.lock.update(lock);
  return lock.entries.back();
}

void regenerate_one(Workspace& workspace, const RegenerateOptions& options, Regenerated& result) {
  const plan::Matrix& matrix = workspace.matrix();
  const Environment environment(workspace.home(), result.name);
  std::optional<FileLock> only_writer;
  if (!options.install.dry_run) only_writer = environment.lock_existing(workspace.frontend());
  const Generation current = environment.require_current();
  InstallRequest request{stored_recipe(workspace, result.name, current), {}, options.install};
  Recipe& recipe = request.recipe;
  const plan::ServedStacks installed = stored_stacks(workspace, current);
  result.replans = replan(matrix, recipe, installed,
                          hosts_to_regenerate_for(workspace, installed, options.hosts), options.upgrade);
  const Replan& first = result.replans.at(0);
  if (options.install.dry_run) {
    result.differences = differences(snapshot_of(first.before.stack), snapshot_of(first.after.stack));
    return;
  }

  Supplier supplier = open_supplier(
      workspace, with_manifest(choose_locations(workspace, options.sources, current.record().mirror),
                               recipe.manifest, recipe.source));
  const build::Consent consent = consent_for(workspace, options.sources);
  if (!first.keeps_stack())
    workspace.frontend().note(fmt::format("Rebuilding {} with {}", result.name, first.after.stack.summary()));
  ClientSolver solver(matrix, supplier, consent);
  std::deque<lock::Entry> entries;
  std::vector<plan::Assignment> wanted;
  for (const Replan& plan : result.replans) {
    entries.push_back(entry_after(plan, installed, recipe, Locker(matrix, recipe.manifest, solver, consent)));
    wanted.push_back({plan.host, &entries.back()});
    request.hosts.push_back(plan.host);
  }
  result.differences = differences(snapshot_of(*installed_entry(installed, first.before, first.host)),
                                   snapshot_of(entries[0]));
  request.stacks = plan::arrange(matrix, installed, plan::with_others(installed, wanted));
  request.reason = InstallRequest::Reason::regenerate;
  if (request.options.check != InstallOptions::Check::never)
    request.options.check = InstallOptions::Check::always;
  result.installed = install(workspace, supplier, consent, environment, request);
}

}  // namespace

std::vector<Regenerated> regenerate(Workspace& workspace, const RegenerateOptions& options) {
  const Findings& faults = workspace.machine().findings;
  const auto broken = std::ranges::find(faults, Severity::error, &Finding::severity);
  if (broken != faults.end() && !options.hosts.any()) throw failure(broken->message, broken->fix);
  defer_interrupts();

  std::vector<Regenerated> results;
  for (const std::string& name :
       options.name.empty() ? Environment::names(workspace.home()) : Strings{options.name}) {
    Regenerated& result = results.emplace_back(Regenerated{name});
    const auto current = Environment(workspace.home(), name).current();
    if (options.if_changed && current &&
        !activate::drift_notice(workspace.this_machine(), current->root(), name))
      continue;
    try {
      regenerate_one(workspace, options, result);
    } catch (const Error&) {
      result.error = std::current_exception();
    }
  }
  return results;
}

}  // namespace envforge
