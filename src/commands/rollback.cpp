#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "generation/contents.h"
#include "install/user_files.h"
#include "os/interrupt.h"
#include "sync/nearest.h"
#include "workspace/damage.h"
#include "workspace/difference.h"
#include "workspace/generations.h"
#include "workspace/old_shell.h"
#include "workspace/rollback_hold.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

Generation destination(const Environment& environment, const Generation& current, const std::string& number) {
  if (!number.empty()) return environment.require(number);
  for (const Generation& generation : environment.generations()) {
    if (generation.number() == current.record().previous && generation.is_complete()) return generation;
  }
  throw failure(fmt::format("{} has no earlier generation to roll back to", environment.name()),
                fmt::format("`envforge info {}` lists its generations, and --to goes to any of them",
                            environment.name()));
}

Exit rollback(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string name = name_or_nearest(workspace, arguments.get("NAME"));
  const Environment environment(workspace.home(), name);
  defer_interrupts();
  const FileLock only_writer = environment.lock_existing(terminal);
  const Generation from = environment.require_current();
  const Generation to = destination(environment, from, arguments.get("--to"));
  const Generation own = own_stack(workspace, to);
  std::vector<Difference> changes;
  try {
    changes = differences(snapshot_of(own_stack(workspace, from)), snapshot_of(own));
  } catch (const DamagedRecord& damage) {
    terminal.warn(fmt::format("{}, so the differences are not shown", damage.what()));
  }
  const bool is_damaged =
      !compare_with_listings(workspace.home(), workspace.matrix(), environment, to, Depth::quick)
           .damage.empty();
  const std::vector<PackageChange> by_hand = package_changes(own_stack(workspace, from));
  Strings edits;
  for (const UserFile& file : readable_user_files(own_stack(workspace, from))) {
    if (!have_same_file(own_stack(workspace, from), own, file.path)) edits.push_back(file.path);
  }
  // If it is not the newest, `run` leaves it behind its project.
  const bool is_held = std::ranges::any_of(environment.generations(), [&](const Generation& each) {
    return each.number() > to.number() && each.is_complete();
  });
  record_rollback(workspace, from, to, is_held);
  environment.switch_to(to);
  warn_of_old_shell(workspace, environment);
  if (!edits.empty())
    terminal.warn(
        fmt::format("your changes to {}, such as {}, are not taken along, and remain in generation {}",
                    counted(edits.size(), "file"), edits[0], from.number()));

  for (const PackageChange& change : by_hand) {
    if (!change.installed.empty() &&
        std::ranges::find(changes, change.name, &Difference::name) != changes.end())
      terminal.warn(fmt::format("{} {} (installed by hand) is not taken along, and remains in generation {}",
                                change.name, change.installed, from.number()));
  }
  if (is_damaged)
    terminal.warn(fmt::format("generation {} is damaged or has been moved; run `envforge verify {} --repair`",
                              to.number(), name));
  if (to.stacks().size() < from.stacks().size())
    terminal.warn(fmt::format(
        "generation {} has {}, and generation {} had {}; `envforge info {}` shows which hosts it is for",
        to.number(), counted(to.stacks().size(), "stack"), from.number(), from.stacks().size(), name));
  warn_of_machine(
      workspace, name,
      is_damaged ? activate::Chosen{to.root()} : activate::choose_stack(workspace.this_machine(), to.root()));
  terminal.print(
      arguments.has("--json")
          ? check::format_json({{"ok", true},
                                {"name", name},
                                {"from", from.number()},
                                {"generation", to.number()},
                                {"differences", differences_json(changes)}})
          : fmt::format("{0} is now generation {1}: {2}\n`envforge rollback {0} --to {3}` undoes this.\n{4}",
                        name, to.number(), own.record().stack, from.number(),
                        is_held ? "`envforge run` keeps using this generation until the manifest or its lock "
                                  "changes, or you run `envforge create`.\n"
                                : ""));
  return Exit::done;
}

}  // namespace

Command rollback_command() {
  return {"rollback", "Return an environment to its previous generation, with no download",
          "envforge rollback vision",
          optional_name_option() +
              Options{{"--to", Option::Kind::value, "Go to this generation, earlier or later", "N"}} +
              json_option(),
          rollback};
}

}  // namespace envforge::cli
