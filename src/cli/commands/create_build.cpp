// `create` and `build`, which show their results in the same way.
#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/installed.h"
#include "cli/output/render.h"
#include "commands/build.h"
#include "commands/create.h"

namespace envforge::cli {

namespace {

Options making_options() {
  return Options{{"--dry-run", Option::Kind::flag,
                  "Say whether anything would change; it needs a current lock"}} +
         host_options() + source_options() + install_options() + json_option();
}

Exit show_installed(const Installed& installed, const Arguments& arguments, Terminal& terminal) {
  if (arguments.has("--json")) {
    terminal.print(check::format_json(installed_json(installed)));
    return exit_for_check(installed.ok());
  }
  if (arguments.has("--explain") || arguments.has("--dry-run")) {
    for (const auto& [step, reason] : installed.steps)
      terminal.print(fmt::format("{}: {}\n", step, reason.value_or("up to date")));
  }
  terminal.print(format_installed(installed));
  if (installed.result == Installed::Result::switched && !arguments.has("NAME")) {
    terminal.print(fmt::format("  {}\n  envforge run {} -- {}\n", activation_command(installed.path),
                               installed.name,
                               installed.stack.python.empty() ? "./your-program" : "python train.py"));
  }
  return exit_for_check(installed.ok());
}

Exit create_environment(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  if (arguments.has("--bundle") && (arguments.has("MANIFEST") || arguments.has("--mirror")))
    throw bad_input("a bundle brings its own manifest and files",
                    "give --bundle without a manifest or --mirror");
  if (arguments.has("--relax") &&
      (arguments.has("--locked") || arguments.has("--bundle") || arguments.has("--dry-run")))
    throw bad_input(
        "--relax changes the manifest and its lock, which --locked, --bundle and --dry-run forbid",
        "give only one of them; `envforge plan --relax` changes nothing");
  SyncOptions options = read_create_options(arguments);

  options.manifest = arguments.get("MANIFEST");
  options.install.take_over = arguments.has("--take-over");
  return show_installed(arguments.has("--bundle")
                            ? create_from_bundle(workspace, arguments.get("--bundle"), options)
                            : create(workspace, options),
                        arguments, terminal);
}

Exit build_steps(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  SyncOptions options = read_create_options(arguments);
  options.name = arguments.get("NAME");
  options.install.force_steps = arguments.has("--all");
  return show_installed(run_build_steps(workspace, options), arguments, terminal);
}

}  // namespace

Command create_command() {
  const Options own{{"--bundle", Option::Kind::value,
                     "Install from this file of `envforge bundle`, with no network", "FILE"},
                    {"--take-over", Option::Kind::flag,
                     "Replace the environment of this name, although it is another project's"}};
  return {"create", "Make an environment from a manifest, and check it",
          "envforge create manifests/{framework}.yaml",
          project_options() + locked_option() + environment_options() + own + making_options(),
          create_environment};
}

Command build_command() {
  const Options own{{"--explain", Option::Kind::flag, "Say why each step runs, or does not"},
                    {"--all", Option::Kind::flag, "Run every step, whether or not anything has changed"}};
  return {"build", "Run the build steps that are out of date, in a new generation",
          "envforge build vision --explain", name_option() + own + making_options(), build_steps};
}

}  // namespace envforge::cli
