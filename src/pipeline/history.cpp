#include "pipeline/history.h"

#include <fmt/format.h>

#include "os/file_hash.h"
#include "os/interrupt.h"
#include "pipeline/damage.h"
#include "pipeline/generations.h"
#include "pipeline/old_shell.h"
#include "pipeline/rollback_hold.h"
#include "pipeline/user_files.h"
#include "prefix/contents.h"

namespace envforge::pipeline {

namespace {

struct Side {
  std::optional<prefix::Generation> generation;
  std::vector<lock::Entry> entries;
};

Side read_side(const std::string& text, Workspace& workspace) {
  const Home& home = workspace.home();
  const auto mark = text.find_last_of("@:");
  const std::string name = text.substr(0, mark);
  const bool is_environment = manifest::is_valid_name(name) && has(prefix::Environment::names(home), name);
  if (!is_environment && (present(text) || contains(text, "/") || text.ends_with(".lock"))) {
    const bool is_manifest = text.ends_with(".yaml") || text.ends_with(".yml");
    return {{}, lock::read_lock(is_manifest ? lock::lock_path_for(text) : fs::path(text)).entries};
  }
  const prefix::Environment environment(home, name);
  const prefix::Generation current = environment.require_current();
  const prefix::Generation generation =
      own_stack(workspace, mark == std::string::npos ? current : environment.require(text.substr(mark + 1)));
  return {generation, {generation.entry()}};
}

/// Against an environment, a lab's lock is represented by the entry that is nearest to it.
Snapshot snapshot(const Side& side, const Side& other, const plan::Matrix& matrix) {
  if (side.generation) {
    Snapshot result = snapshot_of(*side.generation);
    if (other.generation)
      add_variables(stored_manifest(*side.generation, matrix).rows.at(side.entries[0].choice.row), result);
    return result;
  }
  if (other.generation || side.entries.size() + other.entries.size() == 2) {
    const Snapshot target = snapshot_of(other.entries.at(0));
    return snapshot_of(*std::ranges::min_element(side.entries, {}, [&](const lock::Entry& entry) {
      return differences(snapshot_of(entry), target).size();
    }));
  }
  Snapshot all;
  for (std::size_t i = 0; i < side.entries.size(); ++i) {
    for (const auto& [key, value] : snapshot_of(side.entries[i]))
      all[{key.first, fmt::format("{} (entry {})", key.second, i + 1)}] = value;
  }
  return all;
}

prefix::Generation destination(const prefix::Environment& environment, const prefix::Generation& current,
                               const std::string& number) {
  if (!number.empty()) return environment.require(number);
  for (const prefix::Generation& generation : environment.generations()) {
    if (generation.number() == current.record().previous && generation.is_complete()) return generation;
  }
  throw failure(fmt::format("{} has no earlier generation to roll back to", environment.name()),
                fmt::format("`envforge info {}` lists its generations, and --to goes to any of them",
                            environment.name()));
}

}  // namespace

std::vector<Difference> diff(Workspace& workspace, const std::string& a, const std::string& b) {
  Side from = read_side(a, workspace);
  const Side to = b.empty() ? from : read_side(b, workspace);
  if (b.empty()) {
    if (!from.generation)
      throw bad_input("a lock needs something to be compared with", "give a second lock, or an environment");
    from.generation.reset();
  }
  return differences(snapshot(from, to, workspace.matrix()), snapshot(to, from, workspace.matrix()));
}

RolledBack rollback(Workspace& workspace, const std::string& name, const std::string& generation) {
  const prefix::Environment environment(workspace.home(), name);
  defer_interrupts();
  const FileLock only_writer = environment.lock_existing(workspace.frontend());
  const prefix::Generation from = environment.require_current();
  const prefix::Generation to = destination(environment, from, generation);
  const prefix::Generation own = own_stack(workspace, to);
  RolledBack result{from.number(), to.number(), own.record().stack, {}};
  try {
    result.differences = differences(snapshot_of(own_stack(workspace, from)), snapshot_of(own));
  } catch (const prefix::DamagedRecord& damage) {
    workspace.frontend().warn(fmt::format("{}, so the differences are not shown", damage.what()));
  }
  const bool is_damaged =
      !compare_with_listings(workspace.home(), workspace.matrix(), environment, to, Depth::quick)
           .damage.empty();
  const std::vector<prefix::PackageChange> by_hand = prefix::package_changes(own_stack(workspace, from));
  Strings edits;
  for (const prefix::UserFile& file : readable_user_files(own_stack(workspace, from))) {
    if (!have_same_file(own_stack(workspace, from), own, file.path)) edits.push_back(file.path);
  }
  result.is_held = std::ranges::any_of(environment.generations(), [&](const prefix::Generation& each) {
    return each.number() > to.number() && each.is_complete();
  });
  record_rollback(workspace, from, to, result.is_held);
  environment.switch_to(to);
  warn_of_old_shell(workspace, environment);
  if (!edits.empty())
    workspace.frontend().warn(fmt::format("your changes to {}, such as {}, stay behind in generation {}",
                                          counted(edits.size(), "file"), edits[0], from.number()));

  for (const prefix::PackageChange& change : by_hand) {
    if (!change.installed.empty() &&
        std::ranges::find(result.differences, change.name, &Difference::name) != result.differences.end())
      workspace.frontend().warn(fmt::format("{} {} (installed by hand) stays behind in generation {}",
                                            change.name, change.installed, from.number()));
  }
  if (is_damaged)
    workspace.frontend().warn(fmt::format(
        "generation {} is damaged or has been moved; run `envforge verify {} --repair`", to.number(), name));
  if (to.stacks().size() < from.stacks().size())
    workspace.frontend().warn(fmt::format(
        "generation {} has {}, and generation {} had {}; `envforge info {}` shows the hosts that it serves",
        to.number(), counted(to.stacks().size(), "stack"), from.number(), from.stacks().size(), name));
  warn_of_machine(
      workspace, name,
      is_damaged ? activate::Chosen{to.root()} : activate::choose_stack(workspace.this_machine(), to.root()));
  return result;
}

}  // namespace envforge::pipeline
