// `create` and `build`, which show their results in the same way.
#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/installed.h"
#include "cli/output/render.h"
#include "sync/bundles.h"
#include "sync/importing.h"
#include "sync/nearest.h"
#include "sync/readiness.h"
#include "sync/stacks_to_serve.h"
#include "sync/sync.h"
#include "workspace/generations.h"
#include "workspace/manifests.h"
#include "workspace/served_hosts.h"

namespace envforge::cli {

namespace {

/// Makes an environment, or brings it up to date. `options.manifest` may also be empty for envforge.yaml, or
/// a project to import.
Installed create(Workspace& workspace, SyncOptions options) {
  const bool may_write = !options.locked && !options.install.dry_run;
  options.manifest = manifest_or_nearest(options.manifest);
  options.manifest =
      may_write ? open_or_import(workspace, options.manifest, true).path : find_manifest(options.manifest);
  return sync_and_try(workspace, options).installed;
}

/// The installed stacks, of which each of the request's hosts takes the one that fits it.
plan::ServedStacks stacks_with_hosts(Workspace& workspace, const Generation& current,
                                     const InstallRequest& request, bool must_fit) {
  const plan::Matrix& matrix = workspace.matrix();
  const manifest::Manifest& manifest = request.recipe.manifest;
  const plan::ServedStacks installed = stored_stacks(workspace, current);
  std::vector<plan::Assignment> wanted;
  for (const host::Host& host : request.hosts) {
    const std::optional<std::size_t> place = plan::stack_for(matrix, manifest, installed, host);
    if (place) wanted.push_back({host, &installed[*place].entry});
    if (!place && must_fit)
      throw NoStack(
          fmt::format(
              "the stack of {} does not fit {}; `envforge create` with these hosts plans one that does",
              request.recipe.name, host.label()),
          plan::check_fit(matrix, manifest, installed[0].entry.choice, host));
  }
  return plan::arrange(matrix, installed, plan::with_others(installed, wanted));
}

/// Runs the build steps of the environment `options.name` that are out of date. If its manifest has been
/// edited, this is the same as `create`.
Installed run_build_steps(Workspace& workspace, SyncOptions options) {
  const plan::Matrix& matrix = workspace.matrix();
  const Environment environment(workspace.home(), options.name);
  std::optional<FileLock> only_writer;
  if (!options.install.dry_run) only_writer = environment.lock_existing(workspace.frontend());
  const Generation current = environment.require_current();
  InstallRequest request{stored_recipe(workspace, environment.name(), current),
                         hosts_for(workspace, options.hosts, usual_host(workspace, current)),
                         options.install};
  const Recipe& recipe = request.recipe;
  const Locations locations = choose_locations(workspace, options.sources, current.record().mirror);

  if (const fs::path path = recipe.source;
      !path.empty() && present(path) &&
      manifest::digest(load_manifest(path, matrix)) != manifest::digest(recipe.manifest)) {
    only_writer.reset();
    options.manifest = path;
    options.is_implicit = true;
    return sync_project(workspace, options).installed;
  }

  if (recipe.manifest.steps.empty()) workspace.frontend().note(environment.name() + " has no build steps");
  Supplier supplier = open_supplier(workspace, with_manifest(locations, recipe.manifest, recipe.source));
  request.reason = InstallRequest::Reason::build_steps;
  request.stacks = stacks_with_hosts(workspace, current, request, options.hosts.any());
  return install(workspace, supplier, consent_for(workspace, options.sources), environment, request);
}

Options making_options() {
  return Options{{"--dry-run", Option::Kind::flag,
                  "Only say whether anything would change. The lock must be up to date"}} +
         host_options() + source_options() + install_options() + json_option();
}

std::string format_next_steps(const Installed& installed) {
  std::string text = fmt::format("  {}\n", activation_command(installed.path));
  const fs::path whole = real_path(installed.first_folder / ".");
  // No relative path leads to another drive.
  const fs::path relative = whole.lexically_relative(real_path("."));
  const fs::path& folder = relative.empty() ? whole : relative;
  if (folder != ".") text += fmt::format("  cd {}\n", typed_path(folder.string()));
  std::string command = "python";
  for (const std::string& word : installed.first_run) command += " " + shell_quote(word);
  return text + fmt::format("  envforge run {} -- {}\n", installed.name,
                            installed.stack.python.empty() ? "./your-program" : command);
}

Exit show_installed(const Installed& installed, const Arguments& arguments, Terminal& terminal) {
  const bool is_ready = installed.ok() && !installed.lacks_imports();
  if (arguments.has("--json")) {
    Json json = installed_json(installed);
    json["ok"] = is_ready;
    terminal.print(check::format_json(json));
    return exit_for_check(is_ready);
  }
  if (arguments.has("--explain") || arguments.has("--dry-run")) {
    for (const auto& [step, reason] : installed.steps)
      terminal.print(fmt::format("{}: {}\n", step, reason.value_or("up to date")));
  }
  terminal.print(format_installed(installed));
  if (installed.result == Installed::Result::switched && is_ready && !arguments.has("NAME"))
    terminal.print(format_next_steps(installed));
  return exit_for_check(is_ready);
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
  options.name = name_or_nearest(workspace, arguments.get("NAME"), false);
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
          "envforge build vision --explain", optional_name_option() + own + making_options(), build_steps};
}

}  // namespace envforge::cli
