#include "commands/inventory.h"

#include <fmt/format.h>

#include "activate/drift.h"
#include "activate/launch.h"
#include "check/report_json.h"
#include "cleanup/ad_hoc.h"
#include "install/user_files.h"
#include "manifest/secrets.h"
#include "os/conventions.h"
#include "workspace/damage.h"
#include "workspace/difference.h"
#include "workspace/generations.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

GenerationSummary summarise(const Generation& stack, const lock::Entry& entry) {
  return {stack.number(),
          entry.summary(),
          entry.choice.stack,
          entry.platform,
          check::stored_verdict(stack.check_path()),
          time_of_file(status_of(activate::launch_path(stack.root())).modified)};
}

/// Release 0.1.0 did not record the change, but the generation before may still be there.
std::string work_out_change(const Environment& environment, const Generation& generation) {
  const unsigned previous = generation.record().previous;
  for (const Generation& other : environment.generations()) {
    if (other.number() == previous && other.is_complete() && other.has_entry())
      return summarise(differences(snapshot_of(other.entry()), snapshot_of(generation.entry())));
  }
  return generation.number() == 1 ? "created" : "";
}

std::optional<Time> last_use_of(const Environment& environment) {
  std::optional<Time> last;
  for (const Generation& generation : environment.generations()) {
    const fs::path mark = activate::in_use_path(generation.root());
    if (!generation.is_complete() || !present(mark)) continue;
    if (FileLock::is_held(mark)) return time_now();
    // Building a generation runs its Python too, and the record of the machine is written after that.
    const std::uint64_t used = status_of(mark).modified;
    const std::uint64_t built = std::min(status_of(activate::machine_path(generation.root())).modified,
                                         status_of(generation.record_path()).modified);
    if (used > built) last = std::max(last.value_or(Time()), time_of_file(used));
  }
  return last;
}

Upkeep upkeep_of(Workspace& workspace, const Environment& environment, const Generation& generation,
                 const plan::ServedStacks& stacks, DiskMeter& meter, bool reads_files) {
  return {meter.measure(environment),
          time_of_file(status_of(activate::launch_path(generation.root())).modified),
          last_use_of(environment),
          reads_files ? damage_in_use(workspace.home(), workspace.matrix(), generation, stacks) : Strings()};
}

/// Whether looking at every file of the home's environments takes no more than a few seconds. A listing has a
/// line of about 120 bytes for each.
bool has_few_files(const Home& home) {
  constexpr std::size_t most_environments = 25;
  constexpr std::uint64_t most_bytes = 24'000'000;
  const Strings names = Environment::names(home);
  if (names.size() > most_environments) return false;
  std::uint64_t bytes = 0;
  for (const std::string& name : names)
    bytes += status_of(Generation(home.envs() / name).listing_path()).size;
  return bytes <= most_bytes;
}

}  // namespace

EnvironmentList list_environments(Workspace& workspace, bool must_read_files) {
  EnvironmentList list{workspace.home().root(), must_read_files || has_few_files(workspace.home())};
  DiskMeter meter(workspace.home(), list.has_read_files);
  for (const std::string& name : listed_names(workspace.home())) {
    const Environment environment(workspace.home(), name);
    ListedEnvironment& listed = list.environments.emplace_back(ListedEnvironment{name, environment.path()});
    try {
      const Generation current = environment.require_current();
      std::ignore = activate::read_launch(current.root());
      listed.stacks = list.has_read_files ? stored_stacks(workspace, current)
                                          : stacks_without_packages(workspace, current);
      const Generation own = own_stack(workspace, current);
      listed.current = summarise(own, listed.stacks.at(own.place()).entry);
      listed.upkeep = upkeep_of(workspace, environment, current, listed.stacks, meter, list.has_read_files);
      listed.is_damaged = !listed.upkeep.damage.empty();
      listed.drift_notice = activate::drift_notice(workspace.this_machine(), current.root(), name);
    } catch (const Error& error) {
      // One unreadable environment must not hide the others.
      listed.error = error.what();
      listed.is_damaged = environment.is_reachable() && dynamic_cast<const NewerFormat*>(&error) == nullptr;
    }
  }
  return list;
}

EnvironmentInfo describe_environment(Workspace& workspace, const std::string& name) {
  const Environment environment(workspace.home(), name);
  // Holding the generation would count as a use of it.
  DiskMeter meter(workspace.home(), true);
  const Generation whole = environment.require_current();
  std::ignore = activate::read_launch(whole.root());
  const plan::ServedStacks stacks = stored_stacks(workspace, whole);
  const Upkeep upkeep = upkeep_of(workspace, environment, whole, stacks, meter, true);
  const HeldGeneration held = hold_current(workspace, environment);
  const Generation& current = held.generation;
  const lock::Entry entry = current.entry();
  EnvironmentInfo info{
      environment.path(),
      entry.choice.stack.python.empty() ? fs::path() : python_of_venv(environment.path()),
      activate::stack_path(environment.path(), current.place()) / "cuda",
      environment.prefix(),
      workspace.home().modules(),
      summarise(current, entry),
      entry,
      stored_host(current, workspace.matrix()),
      manifest::to_share(stored_manifest(current, workspace.matrix()), workspace.matrix().vocabulary())
          .manifest.notes,
      package_changes(current),
      stacks,
      current.place(),
      upkeep};
  for (const Generation& generation : environment.generations()) {
    try {
      if (!generation.is_complete()) continue;
      const Generation own = own_stack(workspace, generation);
      GenerationSummary summary = summarise(own, own.entry());
      summary.change = generation.record().change;
      if (summary.change.empty()) summary.change = work_out_change(environment, generation);
      info.generations.push_back(summary);
    } catch (const Error& error) {
      workspace.frontend().warn(
          fmt::format("generation {} is left out, because {}", generation.number(), error.what()));
    }
  }
  info.files = readable_user_files(current);
  info.uses_forward_compat = activate::uses_forward_compat(workspace.this_machine(), current.root());
  warn_of_machine(workspace, name, held.chosen);
  return info;
}

}  // namespace envforge
