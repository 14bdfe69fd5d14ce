#include "pipeline/create.h"

#include <fmt/format.h>

#include "lab/bundle.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "pipeline/following.h"
#include "pipeline/generations.h"
#include "pipeline/lock_update.h"
#include "pipeline/manifests.h"
#include "pipeline/names.h"
#include "pipeline/relax.h"
#include "pipeline/served_hosts.h"
#include "plan/lock_entries.h"

namespace envforge::pipeline {

namespace {

/// Names each stack once, with what the planner has to say of it on the hosts that take it.
void announce_stacks(Workspace& workspace, const std::string& name, const lock::Lock& lock,
                     const InstallRequest& request) {
  const plan::Matrix& matrix = workspace.matrix();
  const manifest::Manifest& manifest = request.recipe.manifest;
  const std::optional<prefix::Generation> current = prefix::Environment(workspace.home(), name).current();
  const bool serves_gpus =
      std::ranges::any_of(request.hosts, [](const host::Host& host) { return !host.gpus.empty(); });
  // On a login node, the stacks are those of the other hosts, and are named as they are built.
  if (!serves_gpus && !request.only_these_hosts && current && current->stacks().size() > 1) return;
  std::vector<plan::Assignment> wanted;
  for (const host::Host& host : request.hosts) {
    if (!serves_gpus || !host.gpus.empty())
      wanted.push_back({host, plan::entry_for(lock, matrix, manifest, host)});
  }
  for (const plan::ServedStack& stack : plan::arrange(matrix, {}, wanted)) {
    workspace.frontend().note(fmt::format("{}: {}", name, stack.entry.summary()));
    Findings findings;
    for (const host::Host& host : stack.hosts)
      add_new(findings, plan::check_fit(matrix, manifest, stack.entry.choice, host));
    workspace.frontend().show(findings);
  }
}

/// The installed stacks, of which each of the request's hosts takes the one that fits it.
plan::ServedStacks stacks_with_hosts(Workspace& workspace, const prefix::Generation& current,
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
              request.recipe.name, host.name),
          plan::check_fit(matrix, manifest, installed[0].entry.choice, host));
  }
  return plan::arrange(matrix, installed, plan::with_others(installed, wanted));
}

/// A project whose own name is another's goes on with the one that it has been given with --name.
std::string name_for(const Home& home, const prefix::Recipe& recipe, const CreateOptions& options) {
  if (!options.name.empty()) return options.name;
  const std::string& own = recipe.manifest.name;
  if (recipe.source.empty() || options.install.take_over || !has(prefix::Environment::names(home), own))
    return own;
  return environment_of(home, recipe.source, own);
}

/// manifest + hosts -> plan -> lock, and then install() does the rest.
Installed create_from(Workspace& workspace, const fs::path& path, const sources::Locations& locations,
                      const CreateOptions& options, InstallRequest request) {
  const plan::Matrix& matrix = workspace.matrix();
  const bool only_reads = options.locked || request.options.dry_run;
  std::optional<ProjectLock> only_writer;
  // The lock that excludes other nodes lies in the home, so a first create must make that now.
  if (!only_reads && !present(workspace.home().root())) {
    std::ignore = load_manifest(path, matrix);
    disk::make_folders(workspace.home().root());
  }
  if (!only_reads) only_writer = lock_project(workspace.home(), path, workspace.frontend());
  const manifest::Manifest manifest = request.recipe.manifest =
      only_reads ? load_manifest_as_locked(path, matrix) : load_manifest(path, matrix);
  if (!is_within(path, workspace.home().scratch())) request.recipe.source = source_path(path);
  const prefix::Environment environment(workspace.home(),
                                        name_for(workspace.home(), request.recipe, options));
  if (claim_name(workspace.home(), environment, request.recipe.source, manifest, request.options.take_over))
    workspace.frontend().note(
        fmt::format("Taking {} over from the project that it was made from", environment.name()));

  LockUpdate lock(path, manifest, matrix, request.hosts, only_reads);
  if (!only_reads)
    lock.serve(hosts_to_lock(workspace, environment, request, lock.lock().content()), matrix, manifest);
  sources::Supplier supplier = open_supplier(workspace, with_manifest(locations, manifest, path));
  const build::Consent consent = consent_for(workspace, options.sources);
  lock.finish(Locker(matrix, manifest, supplier, consent));
  only_writer.reset();
  if (!options.is_implicit || !environment.current())
    announce_stacks(workspace, environment.name(), lock.lock().content(), request);
  request.may_change_lock = !options.locked;
  return follow_lock(workspace, supplier, consent, environment, lock, std::move(request));
}

}  // namespace

Installed create(Workspace& workspace, const CreateOptions& options) {
  const auto current =
      options.is_implicit ? prefix::Environment(workspace.home(), options.name).current() : std::nullopt;
  InstallRequest request{
      {}, hosts_for(workspace, options.hosts, usual_host(workspace, current)), options.install};
  request.only_these_hosts = options.hosts.describes_hosts();
  if (!options.prefix.empty()) request.prefix = real_path(options.prefix);
  if (options.bundle.empty()) {
    const bool may_write = !options.locked && !options.install.dry_run;
    ManifestFile file = may_write ? open_or_import(workspace, options.manifest, true)
                                  : ManifestFile{find_manifest(options.manifest), ""};
    if (options.relax) {
      const ProjectLock only_writer = lock_project(workspace.home(), file.path, workspace.frontend());
      file.bytes = read_input(file.path, "manifest");
      const fs::path lock = lock::lock_path_for(file.path);
      const lock::Lock old = present(lock) ? lock::read_lock(lock) : lock::Lock();
      if (find_staleness(old, workspace.matrix(), load_manifest(file.path, workspace.matrix()), request.hosts,
                         false))
        relax_and_lock(workspace, file, request.hosts, options.sources, old, {});
    }
    return create_from(workspace, file.path,
                       choose_locations(workspace, options.sources, current ? current->record().mirror : ""),
                       options, std::move(request));
  }

  defer_interrupts();
  const Scratch work(workspace.home().scratch());
  const fs::path mirror = work.path() / "bundle";
  lab::open_bundle(options.bundle, mirror, workspace.frontend());
  fs::path project = mirror / lab::bundle_project;
  // Build steps may run again, and a package from a folder is used where it lies.
  if (!load_manifest(project / default_manifest, workspace.matrix()).steps.empty() ||
      names_in(project).size() > 2)
    project = lab::keep_project(project, workspace.home());
  CreateOptions locked = options;
  locked.locked = true;
  return create_from(workspace, project / default_manifest,
                     sources::Locations::from(workspace.env(), mirror, true), locked, std::move(request));
}

Installed run_build_steps(Workspace& workspace, const CreateOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  const prefix::Environment environment(workspace.home(), options.name);
  std::optional<FileLock> only_writer;
  if (!options.install.dry_run) only_writer = environment.lock_existing(workspace.frontend());
  const prefix::Generation current = environment.require_current();
  InstallRequest request{stored_recipe(workspace, environment.name(), current),
                         hosts_for(workspace, options.hosts, usual_host(workspace, current)),
                         options.install};
  const prefix::Recipe& recipe = request.recipe;
  const sources::Locations locations = choose_locations(workspace, options.sources, current.record().mirror);

  if (const fs::path path = recipe.source;
      !path.empty() && present(path) &&
      manifest::digest(load_manifest(path, matrix)) != manifest::digest(recipe.manifest)) {
    only_writer.reset();
    return create_from(workspace, path, locations, options, std::move(request));
  }

  if (recipe.manifest.steps.empty()) workspace.frontend().note(environment.name() + " has no build steps");
  sources::Supplier supplier =
      open_supplier(workspace, with_manifest(locations, recipe.manifest, recipe.source));
  request.stacks = stacks_with_hosts(workspace, current, request, options.hosts.any());
  return install(workspace, supplier, consent_for(workspace, options.sources), environment, request);
}

}  // namespace envforge::pipeline
