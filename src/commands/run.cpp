#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/installed.h"
#include "generation/environment.h"
#include "sync/bundles.h"
#include "sync/layers.h"
#include "sync/nearest.h"
#include "workspace/manifests.h"
#include "workspace/names.h"
#include "workspace/running.h"

namespace envforge::cli {

namespace {

Exit run_inside(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const Strings command = arguments.all(trailing_command);
  std::string name = arguments.get("NAME");
  if (!name.empty() && !has(Environment::names(workspace.home()), name) && nearest_manifest())
    throw bad_input(fmt::format("there is no environment `{}`", name),
                    fmt::format("to run it in this project's environment, put `--` first: `envforge run -- "
                                "{}`; `envforge list` shows the names",
                                trim(name + " " + join(command, " "))));
  if (command.empty())
    throw bad_input("there is no command to run",
                    fmt::format("write it after `--`, as in `envforge run {}-- python train.py`",
                                name.empty() ? "" : name + " "));
  if ((name.empty() ? 0 : 1) + (arguments.has("--manifest") ? 1 : 0) + (arguments.has("--bundle") ? 1 : 0) >
      1)
    throw bad_input("NAME, --manifest and --bundle each choose the environment",
                    "give only one of them, and write the command after `--`");
  SyncOptions options = read_create_options(arguments);
  if (arguments.has("--bundle"))
    run_inside(workspace, environment_on_node(workspace, arguments.get("--bundle"), options), command,
               arguments.has("--cpu"));
  if (arguments.has("--manifest")) options.manifest = find_manifest(arguments.get("--manifest"));
  if (!name.empty()) {
    warn_of_other_project(workspace, name);
    options.name = name;
    options.manifest = manifest_behind_its_base(Environment(workspace.home(), name));
  }
  if (!arguments.has("--no-update") && (name.empty() || !options.manifest.empty())) {
    const auto [own_name, installed] = bring_up_to_date(workspace, options);
    name = own_name;
    // The standard output is the command's.
    if (installed &&
        (installed->result != Installed::Result::unchanged || !installed->ok() || installed->lacks_imports()))
      terminal.note(std::string(trim(format_installed(*installed))));
    if (installed && installed->result == Installed::Result::rejected) return Exit::check_failed;
  }
  if (name.empty() && !options.manifest.empty()) name = open_project(workspace, options.manifest, "").name;
  run_inside(workspace, Environment(workspace.home(), name_or_nearest(workspace, name)), command,
             arguments.has("--cpu"));
}

}  // namespace

Command run_command() {
  const Options own{
      {"--cpu", Option::Kind::flag, "Hide the GPUs from the command"},
      {"--no-update", Option::Kind::flag, "Use the environment as it is"},
      {"--manifest", Option::Kind::value, "Use this manifest, and not the nearest envforge.yaml", "FILE"},
      {"--bundle", Option::Kind::value,
       "Install this bundle on the machine's own disk, once for all ranks, and run there", "FILE"},
      {trailing_command, Option::Kind::value, "The command and its arguments, after --"}};
  return {
      "run", "Run a command in an environment; with no NAME, bring the project's up to date first",
      "envforge run -- python train.py",
      optional_name_option() + own + locked_option() + host_options() + source_options() + install_options(),
      run_inside};
}

}  // namespace envforge::cli
