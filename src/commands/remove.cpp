#include <fmt/format.h>

#include "cleanup/collect.h"
#include "cleanup/pruning.h"
#include "cleanup/removal.h"
#include "cleanup/sizes.h"
#include "cli/options.h"
#include "cli/output/render.h"
#include "generation/editor_folder.h"
#include "generation/kernels.h"
#include "home/mount.h"
#include "os/interrupt.h"
#include "plan/lock_entries.h"
#include "sync/nearest.h"
#include "workspace/hosts.h"
#include "workspace/locked_subject.h"
#include "workspace/stack_users.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

fs::path project_of(const Generation& generation) try {
  return fs::path(generation.record().manifest).parent_path();
} catch (const NewerFormat&) {
  return {};
}

void warn_of_layers(const Home& home, const Environment& environment, Reporter& reporter) {
  const std::map<fs::path, std::string> layers = bases_in_use(home, 0);
  if (std::ranges::any_of(environment.generations(),
                          [&](const Generation& each) { return layers.contains(each.root()); }))
    reporter.warn(fmt::format(
        "other environments are layers on {0}, and cannot start without it. The next `envforge run` "
        "or `envforge create` of such a layer installs {0} again",
        environment.name()));
}

Exit remove(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string name = name_or_nearest(workspace, arguments.get("NAME"), false);
  const Home& home = workspace.home();
  const Environment environment(home, name);
  // A removal that was cut short has left no link, but it can still be finished.
  if (!has(Environment::names(home), name) && environment.generations().empty() &&
      environment.prefix().empty())
    std::ignore = environment.require_current();
  workspace.warn_of_local_locks();
  warn_of_layers(home, environment, terminal);
  defer_interrupts();
  for (const Generation& generation : environment.generations())
    remove_editor_folder(environment, project_of(generation));
  // The project may have been moved here.
  remove_editor_folder(environment, ".");
  const std::size_t in_use = remove_environment(home, environment, terminal);
  for (const std::string& kernel : remove_kernels(environment, workspace.env()))
    terminal.note("Removed the Jupyter kernel " + kernel);
  if (in_use > 0)
    terminal.note(
        fmt::format("Keeping {} for a job or an activated shell, until the next `envforge gc` after it ends",
                    counted(in_use, "generation")));
  terminal.print(
      arguments.has("--json")
          ? check::format_json({{"ok", true}, {"name", name}, {"generations_in_use", in_use}})
          : fmt::format("Removed {}. `envforge gc` frees the packages that nothing else uses.\n", name));
  return Exit::done;
}

}  // namespace

Command remove_command() {
  return {"remove", "Remove an environment", "envforge remove vision", optional_name_option() + json_option(),
          remove};
}

}  // namespace envforge::cli
