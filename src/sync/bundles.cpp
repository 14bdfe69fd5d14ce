#include "sync/bundles.h"

#include <fmt/format.h>

#include "activate/choosing.h"
#include "cleanup/collect.h"
#include "cleanup/removal.h"
#include "lab/bundle.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "os/mounts.h"
#include "sync/readiness.h"
#include "util/date.h"
#include "workspace/damage.h"
#include "workspace/manifests.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

constexpr const char* other_disk = "set SLURM_TMPDIR or TMPDIR to a folder on another disk of this machine";

fs::path folder_on_node(const Environ& env) {
  const fs::path folder =
      value_of(env, "SLURM_TMPDIR").empty() ? temporary_folder(env) : fs::path(env.at("SLURM_TMPDIR"));
  if (!is_folder(folder) || disk::is_read_only(folder))
    throw failure(
        fmt::format("the bundle is to be installed in {}, which is not a folder that you can write to",
                    folder.string()),
        other_disk);
  if (has(mount_of(real_path(folder), env).options, "noexec"))
    throw failure(fmt::format("the bundle is to be installed in {}, where no program can run because it is "
                              "mounted with `noexec`",
                              folder.string()),
                  other_disk);
  return real_path(folder);
}

Environ variables_on_node(Workspace& workspace, const fs::path& folder) {
  Environ env = workspace.env();
  if (workspace.has_home() && present(workspace.home().root() / "matrix.yaml"))
    env["ENVFORGE_MATRIX"] = (workspace.home().root() / "matrix.yaml").string() + list_separator +
                             value_of(env, "ENVFORGE_MATRIX");
  env["ENVFORGE_HOME"] = disk::own_folder_in(folder) / "bundles";
  // The clients would look for their settings in the home folder thousands of times, and they fetch nothing
  // here.
  env["HOME"] = disk::own_folder_in(folder);
  env["ENVFORGE_SHARED_STORE"] = env["ENVFORGE_HOSTS"] = "none";
  return env;
}

bool is_older_than(const fs::path& file, std::chrono::days age) {
  return time_of_file(status_of(file).modified) + age < time_now();
}

/// It lists the files of the project, which no listing has.
fs::path mark_of_inspection(const Generation& generation) {
  return generation.records() / "inspected";
}

/// Many machines delete the files in their temporary folder that have not been used for some days. So they
/// are looked at once a day.
bool is_ready_on_node(Workspace& node, const Environment& environment) try {
  const std::optional<Generation> current = environment.current();
  if (!current || !activate::choose_stack(node.this_machine(), current->root()).misfit.empty()) return false;
  activate::require_python(current->root(), activate::read_launch(current->root()));
  if (!is_older_than(mark_of_inspection(*current), std::chrono::days(1))) return true;
  if (!damage_in_use(node.home(), node.matrix(), *current, stored_stacks(node, *current)).empty())
    return false;
  for (const std::string& file : words(read_file(mark_of_inspection(*current)), {"\0", 1})) {
    if (!present(file)) return false;
  }
  disk::try_touch(mark_of_inspection(*current));
  return true;
} catch (const Error&) {
  // Installing it again repairs it, or says why it cannot.
  return false;
}

/// Frees what killed jobs have left, and the bundles that no job has used for a week.
void make_room(const Home& home, Reporter& reporter) {
  for (const std::string& name : Environment::names(home)) {
    const Environment other(home, name);
    const fs::path mark = activate::in_use_path(other.path());
    if (is_older_than(mark, std::chrono::days(7)) && !FileLock::is_held(mark))
      remove_environment(home, other, reporter);
  }
  collect_garbage(home, {.keep = 0}, reporter);
}

}  // namespace

Installed create_from_bundle(Workspace& workspace, const fs::path& bundle, SyncOptions options) {
  // The machine is asked in a child process, which must start before any thread does.
  std::ignore = workspace.machine();
  defer_interrupts();
  const Scratch work(workspace.home().scratch());
  const fs::path mirror = work.path() / "bundle";
  lab::open_bundle(bundle, mirror, workspace.frontend());
  fs::path project = mirror / lab::bundle_project;
  // Build steps may run again, and a package from a folder is used where it lies.
  if (!load_manifest(project / default_manifest, workspace.matrix()).steps.empty() ||
      names_in(project).size() > 2)
    project = lab::keep_project(project, workspace.home());
  options.manifest = project / default_manifest;
  options.locked = options.sources.offline = options.is_from_bundle = true;
  options.sources.mirror = mirror;
  return sync_and_try(workspace, options).installed;
}

Environment environment_on_node(Workspace& workspace, const fs::path& bundle, SyncOptions options) {
  options.name = "bundle-" + lab::digest_of_bundle(bundle).substr(0, 12);
  // A check would take the GPUs from the job's other ranks, and time from all.
  if (!options.install.checking.require_gpu) options.install.check = InstallOptions::Check::never;
  const fs::path folder = folder_on_node(workspace.env());
  try {
    Workspace node(variables_on_node(workspace, folder), workspace.frontend());
    Environment environment(node.home(), options.name);
    if (is_ready_on_node(node, environment)) return environment;
    const FileLock first = FileLock::wait(node.home().lock("bundles"), FileLock::Mode::exclusive,
                                          node.frontend(), "installing a bundle on this machine");
    if (is_ready_on_node(node, environment)) return environment;
    node.frontend().note(
        fmt::format("Installing {} in {}", bundle.filename().string(), node.home().root().string()));
    make_room(node.home(), node.frontend());
    if (!create_from_bundle(node, bundle, options).ok())
      throw failure("the bundle's environment has failed its check on this machine",
                    "`envforge create --bundle` shows the whole result");
    const Generation made = environment.require_current();
    const fs::path project = fs::path(made.record().manifest).parent_path();
    std::string files;
    for (const std::string& file : project.empty() ? Strings() : files_under(project))
      files += is_bytecode(file) ? "" : (project / file).string() + '\0';
    disk::replace_file(mark_of_inspection(made), files);
    return environment;
  } catch (const Error& error) {
    if (error.fault() != Fault::disk_full) throw;
    throw failure(fmt::format("there is no room for the bundle in {}: {}", folder.string(), error.what()),
                  other_disk);
  }
}

}  // namespace envforge
