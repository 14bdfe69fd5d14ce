// create, and build, which is create again for an environment's own manifest.
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/consent.h"
#include "cli/inputs.h"
#include "cli/installing.h"
#include "cli/locked.h"
#include "host/host_file.h"
#include "lab/bundle.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "pipeline/inspect.h"
#include "util/hash.h"

namespace envforge::cli {
namespace {

/// The host whose entry is installed comes first: this machine, if it is among several that are described.
std::vector<host::Host> own_host_first(std::vector<host::Host> hosts, const host::Host& own) {
  std::stable_partition(hosts.begin(), hosts.end(),
                        [&](const host::Host& host) { return host.kind() == own.kind(); });
  std::stable_partition(hosts.begin(), hosts.end(),
                        [&](const host::Host& host) { return host.name == own.name; });
  return hosts;
}

/// A bundle, unpacked for as long as this lives.
class OpenBundle {
 public:
  OpenBundle(const fs::path& file, const Home& home, Terminal& terminal) : work_(home.scratch()) {
    lab::open_bundle(file, mirror(), terminal);
  }

  [[nodiscard]] fs::path mirror() const { return work_.path() / "bundle"; }
  [[nodiscard]] fs::path manifest() const { return mirror() / lab::bundle_project / "envforge.yaml"; }

  /// Build steps run again later, so their inputs need a place that lasts. It is named by its contents, as
  /// consent goes with the folder.
  [[nodiscard]] fs::path keep_project(const Home& home) const {
    const fs::path project = manifest().parent_path();
    std::string contents;
    for (const auto& [path, record] : scan_tree(project)) contents += path + record.hash;
    const fs::path kept = home.projects() / sha256_of(contents).substr(0, 16);
    disk::make_folders(home.projects());
    if (!present(kept)) disk::rename(project, kept);
    return kept / manifest().filename();
  }

 private:
  Scratch work_;
};

class Creator {
 public:
  Creator(const Arguments& arguments, const Environ& env, Terminal& terminal)
      : arguments_(arguments),
        env_(env),
        terminal_(terminal),
        home_(env),
        matrix_(load_matrix(env)),
        machine_(detect_machine(env, matrix_)),
        consent_(consent_from(arguments, env, terminal)),
        options_(installing_from(arguments)) {}

  Exit create() {
    plan_for(machine_.host);
    options_.only_these_gpus = arguments_.has("--host") || arguments_.has("--gpu");
    if (arguments_.has("--prefix")) options_.prefix = real_path(arguments_.get("--prefix"));
    if (!arguments_.has("--bundle"))
      return from_manifest(manifest_path(arguments_), arguments_.get("--name"),
                           locations_from(arguments_, env_), arguments_.has("--locked"));
    if (arguments_.has("MANIFEST") || arguments_.has("--mirror"))
      throw bad_input("a bundle brings its own manifest and files",
                      "give --bundle without a manifest or --mirror");
    defer_interrupts();
    const OpenBundle bundle(arguments_.get("--bundle"), home_, terminal_);
    const bool has_steps = !load_manifest(bundle.manifest(), matrix_).steps.empty();
    return from_manifest(has_steps ? bundle.keep_project(home_) : bundle.manifest(), arguments_.get("--name"),
                         sources::Locations::from(env_, bundle.mirror(), true), true);
  }

  Exit build() {
    const prefix::Environment environment(home_, arguments_.get("NAME"));
    const prefix::Generation current = environment.require_current();
    const fs::path path = current.record().manifest;
    plan_for(machine_.host.gpus.empty()
                 ? host::parse_host(read_file(current.host_path()), current.host_path(), matrix_.gpus)
                 : machine_.host);
    options_.force_steps = arguments_.has("--all");
    const sources::Locations locations = locations_from(arguments_, env_, &current);
    prefix::Recipe recipe = pipeline::stored_recipe(environment.name(), current, matrix_, machine_.host.wsl2);
    const bool edited = !path.empty() && present(path) &&
                        manifest::digest(load_manifest(path, matrix_)) != manifest::digest(recipe.manifest);
    if (edited) return from_manifest(path, environment.name(), locations, false);
    if (recipe.manifest.steps.empty()) terminal_.note(environment.name() + " has no build steps");
    for (const host::Host& host : options_.hosts) {
      Findings findings = plan::check_fit(matrix_, recipe.manifest, recipe.entry.choice, host);
      if (describes_hosts(arguments_) && has_error(findings))
        throw pipeline::NoStack(
            fmt::format(
                "the stack of {} does not fit {}; `envforge create` with these hosts plans one that does",
                environment.name(), host.name),
            findings);
    }
    defer_interrupts();
    const sources::Clients clients(home_, env_, locations, terminal_);
    sources::Supplier supplier(clients);
    return install(recipe, supplier);
  }

 private:
  void plan_for(const host::Host& base) {
    options_.hosts = own_host_first(choose_hosts(arguments_, matrix_, base), machine_.host);
  }

  Exit from_manifest(const fs::path& path, const std::string& name, const sources::Locations& locations,
                     bool locked) {
    prefix::Recipe recipe{.name = name,
                          .manifest = load_manifest(path, matrix_),
                          .lock = {},
                          .entry = {},
                          .wsl2 = machine_.host.wsl2};
    const manifest::Manifest& manifest = recipe.manifest;
    recipe.name = prefix::Environment(home_, name.empty() ? manifest.name : name).name();
    // A link to a manifest stands for the project where the link is.
    if (!is_within(path, home_.scratch()))
      recipe.source = real_path(fs::absolute(path).parent_path()) / path.filename();
    LockFile file(path, manifest, matrix_, options_.hosts, locked || options_.dry_run);

    defer_interrupts();
    const sources::Clients clients(home_, env_, locations, terminal_);
    sources::Supplier supplier(clients);
    recipe.lock = file.current(pipeline::Locker(matrix_, manifest, supplier, consent_), terminal_);
    recipe.entry = *lock::entry_for(recipe.lock, matrix_, manifest, options_.hosts[0]);
    terminal_.note(fmt::format("{}: {}", recipe.name, recipe.entry.choice.stack.summary()));
    report_findings(plan::check_fit(matrix_, manifest, recipe.entry.choice, options_.hosts[0]), terminal_);
    return install(recipe, supplier);
  }

  Exit install(const prefix::Recipe& recipe, sources::Supplier& supplier) {
    const prefix::Environment environment(home_, recipe.name);
    const plan::Stack& stack = recipe.entry.choice.stack;
    const FileLock lock = environment.lock(terminal_);
    const pipeline::Installed installed = pipeline::Installer(matrix_, machine_, env_, supplier, consent_)
                                              .install(environment, recipe, options_);
    if (arguments_.has("--json")) {
      terminal_.print(check::format_json(installed_json(environment, stack, installed)));
      return exit_of(installed);
    }
    if (arguments_.has("--explain") || options_.dry_run) {
      for (const auto& [step, why] : installed.steps)
        terminal_.print(fmt::format("{}: {}\n", step, why.empty() ? "up to date" : why));
    }
    terminal_.print(format_installed(environment, installed));
    if (installed.result == pipeline::Installed::Result::switched && !arguments_.has("NAME")) {
      terminal_.print(fmt::format("  source {}\n  envforge run {} -- {}\n",
                                  shell_quote((environment.path() / "activate").string()), environment.name(),
                                  stack.python.empty() ? "./your-program" : "python train.py"));
    }
    return exit_of(installed);
  }

  const Arguments& arguments_;
  const Environ& env_;
  Terminal& terminal_;
  Home home_;
  plan::Matrix matrix_;
  host::Machine machine_;
  build::Consent consent_;
  pipeline::InstallOptions options_;
};

Options making_options() {
  return Options{{"--dry-run", Option::Kind::flag,
                  "Say whether anything would change; it needs a current lock"}} +
         host_options() + source_options() + install_options() + json_option();
}

}  // namespace

Command create_command() {
  const Options own{
      {"--name", Option::Kind::value, "Use this name, not the manifest's", "NAME"},
      {"--prefix", Option::Kind::value, "Keep the environment in this new or empty folder", "DIR"},
      {"--bundle", Option::Kind::value, "Install from this file of `envforge bundle`, with no network",
       "FILE"}};
  return {"create", "Make an environment from a manifest, and check it",
          "envforge create manifests/tensorflow-2.5.yaml",
          manifest_option() + locked_option() + own + making_options(),
          [](const Arguments& arguments, const Environ& env, Terminal& terminal) {
            return Creator(arguments, env, terminal).create();
          }};
}

Command build_command() {
  const Options own{{"--explain", Option::Kind::flag, "Say why each step runs, or does not"},
                    {"--all", Option::Kind::flag, "Run every step, whether or not anything has changed"}};
  return {"build", "Run the build steps that are out of date, in a new generation",
          "envforge build vision --explain", name_option() + own + making_options(),
          [](const Arguments& arguments, const Environ& env, Terminal& terminal) {
            return Creator(arguments, env, terminal).build();
          }};
}

}  // namespace envforge::cli
