#include "pipeline/regenerate.h"

#include <fmt/format.h>

#include "activate/drift.h"
#include "os/interrupt.h"
#include "pipeline/generations.h"
#include "pipeline/locking.h"
#include "plan/lock_entries.h"

namespace envforge::pipeline {

namespace {

/// On a machine with no GPU, such as a login node, the host that the generation was planned for takes its
/// place.
host::Host host_to_regenerate_for(Workspace& workspace, const prefix::Generation& generation,
                                  const HostOptions& options) {
  const host::Host& own = workspace.machine().host;
  host::Host base =
      own.gpus.empty() && options.files.empty() ? stored_host(generation, workspace.matrix()) : own;
  if (!own.driver.empty()) base.driver = own.driver;
  const std::vector<host::Host> hosts = choose_hosts(options, workspace.matrix(), base);
  if (hosts.size() > 1)
    throw bad_input("an environment is regenerated for one host",
                    "give one --host; `envforge plan` compares several");
  return hosts[0];
}

Replan replan(const plan::Matrix& matrix, const prefix::Recipe& recipe, const host::Host& host,
              bool upgrade) {
  const Choice& installed = recipe.entry.choice;
  Replan result{host, installed, installed, plan::check_fit(matrix, recipe.manifest, installed, host), {}};
  std::erase_if(result.broken, [](const Finding& finding) { return finding.severity != Severity::error; });
  if (upgrade) {
    result.after = require_plan(matrix, recipe.manifest, {host}).choices().at(0);
  } else if (!result.broken.empty()) {
    const lock::Entry* locked = plan::entry_for(recipe.lock.content(), matrix, recipe.manifest, host);
    result.after = locked != nullptr
                       ? locked->choice
                       : require_plan(matrix, recipe.manifest, {host}, &installed.stack).choices().at(0);
  }
  result.findings = plan::check_fit(matrix, recipe.manifest, result.after, host);
  return result;
}

/// Gives the recipe the lock's entry for the new stack. If the lock has none, one is resolved and added.
void change_stack(prefix::Recipe& recipe, const Replan& plan, const Locker& locker) {
  lock::Lock lock = recipe.lock.content();
  const auto locked = std::ranges::find_if(lock.entries, [&](const lock::Entry& entry) {
    return entry.choice == plan.after && plan.host.platform.can_run(entry.platform);
  });
  if (locked != lock.entries.end()) {
    recipe.entry = *locked;
    return;
  }
  recipe.entry = lock.entries.emplace_back(
      locker.resolve(plan.after, {plan.host}, &recipe.entry, Interpreter::is_right));
  recipe.lock.update(lock);
}

void regenerate_one(Workspace& workspace, const RegenerateOptions& options, Regenerated& result) {
  const plan::Matrix& matrix = workspace.matrix();
  const prefix::Environment environment(workspace.home(), result.name);
  std::optional<FileLock> only_writer;
  if (!options.install.dry_run) only_writer = environment.lock_existing(workspace.frontend());
  const prefix::Generation current = environment.require_current();
  prefix::Recipe recipe = stored_recipe(workspace, result.name, current);
  const Replan& plan = result.replan.emplace(
      replan(matrix, recipe, host_to_regenerate_for(workspace, current, options.hosts), options.upgrade));
  if (options.install.dry_run) {
    result.differences = differences(snapshot_of(plan.before.stack), snapshot_of(plan.after.stack));
    return;
  }

  sources::Supplier supplier = open_supplier(
      workspace, with_manifest(choose_locations(workspace, options.sources, current.record().mirror),
                               recipe.manifest, recipe.source));
  const build::Consent consent = consent_for(workspace, options.sources);
  if (!plan.keeps_stack()) {
    workspace.frontend().note(fmt::format("Rebuilding {} with {}", result.name, plan.after.stack.summary()));
    const Snapshot before = snapshot_of(recipe.entry);
    change_stack(recipe, plan, Locker(matrix, recipe.manifest, supplier, consent));
    result.differences = differences(before, snapshot_of(recipe.entry));
  }
  InstallRequest request{std::move(recipe), {plan.host}, options.install};
  request.accepts_machine = true;
  if (request.options.check != InstallOptions::Check::never)
    request.options.check = InstallOptions::Check::always;
  result.installed = install(workspace, supplier, consent, environment, std::move(request));
}

}  // namespace

std::vector<Regenerated> regenerate(Workspace& workspace, const RegenerateOptions& options) {
  const Findings& faults = workspace.machine().findings;
  const auto broken = std::ranges::find(faults, Severity::error, &Finding::severity);
  if (broken != faults.end() && !options.hosts.any()) throw failure(broken->message, broken->fix);
  defer_interrupts();

  activate::DriftDetector drift(workspace.env());
  std::vector<Regenerated> results;
  for (const std::string& name :
       options.name.empty() ? prefix::Environment::names(workspace.home()) : Strings{options.name}) {
    Regenerated& result = results.emplace_back(Regenerated{name});
    const auto current = prefix::Environment(workspace.home(), name).current();
    if (options.if_changed && current && !drift.notice(current->root(), name)) continue;
    try {
      regenerate_one(workspace, options, result);
    } catch (const Error&) {
      result.error = std::current_exception();
    }
  }
  return results;
}

}  // namespace envforge::pipeline
