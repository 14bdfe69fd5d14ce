#include "commands/launching.h"

#include <fmt/format.h>

#include "cleanup/ad_hoc.h"
#include "cli/options.h"
#include "cli/output/installed.h"
#include "cli/output/terminal.h"
#include "install/up_to_date.h"
#include "os/console.h"
#include "sync/ad_hoc.h"
#include "sync/bundles.h"
#include "sync/layers.h"
#include "sync/nearest.h"
#include "workspace/manifests.h"
#include "workspace/names.h"

namespace envforge::cli {

namespace {

bool is_environment(const std::string& word, Workspace& workspace) {
  return manifest::is_valid_name(word) && workspace.has_home() && present(workspace.home().envs() / word);
}

/// The first word from `word` on that is neither an option nor an option's value.
Strings::iterator skip_options(const Options& options, Strings::iterator word, Strings::iterator end,
                               bool known_only) {
  for (; word != end && word->starts_with('-') && *word != "--"; ++word) {
    const auto option = std::ranges::find_if(options, [&](const Option& each) {
      return has(split(each.name, ','), word->substr(0, word->find('=')));
    });
    if (option == options.end() && known_only) break;
    if (option != options.end() && option->kind != Option::Kind::flag && !contains(*word, "=") &&
        word + 1 != end)
      ++word;
  }
  return word;
}

void refuse_unknown_name(const std::string& name, const Strings& command) {
  if (name.ends_with(".py") && !present(name))
    throw bad_input(fmt::format("there is no file {}", name),
                    "check its name, and the folder that you are in");
  if (nearest_manifest())
    throw bad_input(
        fmt::format("there is no environment `{}`", name),
        fmt::format("to run it in this project's environment, put `--` first: `envforge run -- {}`; "
                    "`envforge list` shows the names",
                    trim(name + " " + join(command, " "))));
}

/// A layer takes its packages from the lock of its base, so that must be what is installed.
fs::path manifest_to_build_on(Workspace& workspace, const Environment& environment) {
  const Generation current = environment.require_current();
  fs::path path = current.record().manifest;
  if (!is_file(path) ||
      !has_same_manifest_and_lock(current, load_manifest(path, workspace.matrix()), path, workspace.matrix()))
    throw bad_input(
        fmt::format(
            "--with needs the manifest and the lock that {} was made from, and they have changed or are gone",
            environment.name()),
        "run `envforge create` in its project first");
  return path;
}

/// Returns the environment's name, which is empty if it has failed its check.
std::string updated(Workspace& workspace, const SyncOptions& options, Terminal& terminal) try {
  const auto [name, installed] = bring_up_to_date(workspace, options);
  // The user has seen the check of the environment that --with adds to.
  if (installed && installed->ok() && !installed->failed_check() &&
      is_for_one_command(workspace.home(), name))
    return name;
  // The standard output is the command's.
  if (installed &&
      (installed->result != Installed::Result::unchanged || !installed->ok() || installed->lacks_imports()))
    terminal.note(std::string(trim(format_installed(*installed))));
  return installed && installed->result == Installed::Result::rejected ? "" : name;
} catch (const Error& error) {
  // The error will speak of a manifest that the user has never seen.
  if (error.kind() != ErrorKind::failed && is_within(options.manifest, workspace.home().ad_hoc()))
    terminal.note(is_for_one_command(workspace.home(), options.manifest.parent_path().filename())
                      ? "In the next message, \"the manifest\" means the packages that you gave to --with. "
                        "They cannot change the framework, Python or CUDA; use `envforge add` for that."
                      : "In the next message, \"the manifest\" means the script's `# /// script` block, and "
                        "`pip` means its `dependencies`.");
  throw;
}

/// The same for the environment without the packages of --with.
std::string own_environment(const std::string& name, SyncOptions options, bool may_update,
                            Workspace& workspace, Terminal& terminal) {
  if (!name.empty()) {
    warn_of_other_project(workspace, name);
    options.name = name;
    options.manifest = manifest_behind_its_base(Environment(workspace.home(), name));
    if (options.manifest.empty() || !may_update) return name;
  }
  if (may_update) return updated(workspace, options, terminal);
  return options.manifest.empty() ? name_or_nearest(workspace, "")
                                  : open_project(workspace, options.manifest, "").name;
}

}  // namespace

Options launch_options() {
  const Options own{
      {"--cpu", Option::Kind::flag, "Hide the GPUs from the command"},
      {"--no-update", Option::Kind::flag, "Do not bring the environment up to date first"},
      {"--with", Option::Kind::values, "Add this package for this command only; repeatable", "PKG"},
      {"--relax", Option::Kind::flag,
       "If the pinned versions cannot run on this GPU, change as few as possible"},
      {"--manifest", Option::Kind::value, "Use this manifest, and not the nearest envforge.yaml", "FILE"},
      {"--bundle", Option::Kind::value,
       "Install this bundle on the machine's own disk, once for all ranks, and run there", "FILE"}};
  return own + locked_option() + host_options() + source_options() + install_options();
}

Strings mark_command(const Options& options, Strings words, Workspace& workspace) {
  const auto first = skip_options(options, words.begin(), words.end(), false);
  if (first == words.end() || *first == "--" || is_environment(*first, workspace)) return words;
  const auto next = skip_options(options, first + 1, words.end(), true);
  const bool is_marked = next != words.end() && *next == "--";
  if (lower(*first).ends_with(".py") || is_python_script(*first)) {
    // A script stands in NAME's place, and all after it is its own.
    if (!is_marked || next != first + 1) words.insert(first + 1, "--");
  } else if (!is_marked) {
    words.insert(first, "--");
  }
  return words;
}

Strings require_marked_arguments(const Options& options, Strings words, Workspace& /*workspace*/) {
  const auto task = skip_options(options, words.begin(), words.end(), false);
  if (task == words.end() || *task == "--") return words;
  const auto next = skip_options(options, task + 1, words.end(), true);
  if (next == words.end() || has({"--", "-h", "--help"}, *next)) return words;
  throw bad_input(fmt::format("`{}` follows the task, and is not one of envforge's options", *next),
                  fmt::format("give the task its arguments after `--`, as in `envforge task {} -- {}`; to "
                              "run several tasks, let one of them list the others under `needs`",
                              *task, shell_quote(*next)));
}

Launch read_launch(const Arguments& arguments, Workspace& workspace) {
  Launch launch{arguments.get("NAME"),
                arguments.has("--manifest") ? find_manifest(arguments.get("--manifest")) : "",
                arguments.all(trailing_command)};
  fs::path script;
  if (!launch.name.empty() && !is_environment(launch.name, workspace)) {
    if (is_python_script(launch.name)) {
      script = std::exchange(launch.name, "");
    } else {
      refuse_unknown_name(launch.name, launch.command);
    }
  } else if (!launch.command.empty() && is_python_script(launch.command[0])) {
    // A program that is named by its path chooses its own interpreter.
    const std::string& word = launch.command[0];
    if (!word.ends_with(".py") || !contains(word, "/") || !status_of(real_path(word)).executable) {
      script = word;
      launch.command.erase(launch.command.begin());
    }
  }
  if (script.empty()) return launch;
  launch.command.insert(launch.command.begin(),
                        {"python", (script.string().starts_with('-') ? "./" : "") + script.string()});
  if (launch.name.empty() && launch.manifest.empty() && !arguments.has("--bundle")) {
    launch.manifest = manifest_of_script(workspace, script);
    if (!launch.manifest.empty() && arguments.has("--locked"))
      throw bad_input(
          "--locked needs a lock file, and a script with a `# /// script` block has none",
          "leave --locked out; or make a project with a lock from it, with `envforge create SCRIPT.py`");
    if (launch.manifest.empty() && !nearest_manifest())
      launch.manifest = nearest_manifest(absolute_path(script).parent_path()).value_or("");
    if (launch.manifest.empty() && !nearest_manifest() && !arguments.has("--with") && !input_is_terminal())
      throw bad_input(
          fmt::format(
              "{} has no `# /// script` block, and there is no envforge.yaml in this folder or above it",
              script.string()),
          fmt::format(
              "`envforge create {}` makes an environment for the project; `envforge run --with PKG {}` tries "
              "some packages",
              typed_path(folder_to_import(workspace.env()).lexically_relative(real_path(".")).string()),
              typed_path(script.string())));
  }
  return launch;
}

std::optional<Environment> environment_for(Launch launch, const Arguments& arguments, Workspace& workspace,
                                           Terminal& terminal) {
  const bool has_bundle = arguments.has("--bundle");
  if ((launch.name.empty() ? 0 : 1) + (arguments.has("--manifest") ? 1 : 0) + (has_bundle ? 1 : 0) > 1)
    throw bad_input("NAME, --manifest and --bundle each choose the environment",
                    "give only one of them, and write the command after `--`");
  const Strings more = arguments.all("--with");
  if (has_bundle && !more.empty())
    throw bad_input("a bundle is used as it is, so --with cannot add to it",
                    "add the package to the project, and make the bundle again");
  SyncOptions options = read_create_options(arguments);
  if (has_bundle) return environment_on_node(workspace, arguments.get("--bundle"), options);

  options.manifest = std::move(launch.manifest);
  std::string name;
  if (more.empty() || !launch.name.empty() || !options.manifest.empty() || nearest_manifest()) {
    name = own_environment(launch.name, options, !arguments.has("--no-update"), workspace, terminal);
    if (name.empty()) return std::nullopt;
  }
  if (!more.empty()) {
    options.manifest = manifest_with(
        workspace, name.empty() ? "" : manifest_to_build_on(workspace, Environment(workspace.home(), name)),
        more);
    options.locked = false;
    name = updated(workspace, options, terminal);
  }
  return name.empty() ? std::nullopt : std::optional(Environment(workspace.home(), name));
}

}  // namespace envforge::cli
