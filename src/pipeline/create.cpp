#include "pipeline/create.h"

#include <fmt/format.h>

#include "lab/bundle.h"
#include "os/interrupt.h"
#include "pipeline/generations.h"
#include "pipeline/lock_update.h"
#include "pipeline/manifests.h"
#include "pipeline/relax.h"
#include "plan/lock_entries.h"

namespace envforge::pipeline {

namespace {

/// The first host's entry is the one that gets installed. That is this machine, if it is among those
/// described.
std::vector<host::Host> hosts_for(Workspace& workspace, const HostOptions& options, const host::Host& base) {
  const host::Host& own = workspace.machine().host;
  std::vector<host::Host> hosts = choose_hosts(options, workspace.matrix(), base);
  std::stable_partition(hosts.begin(), hosts.end(),
                        [&](const host::Host& host) { return host.kind() == own.kind(); });
  std::stable_partition(hosts.begin(), hosts.end(),
                        [&](const host::Host& host) { return host.name == own.name; });
  return hosts;
}

/// manifest + hosts -> plan -> lock, and then install() does the rest.
Installed create_from(Workspace& workspace, const fs::path& path, const sources::Locations& locations,
                      const std::string& name, bool locked, const SourceOptions& source_options,
                      InstallRequest request) {
  const plan::Matrix& matrix = workspace.matrix();
  prefix::Recipe& recipe = request.recipe;
  recipe.manifest = load_manifest(path, matrix);
  const prefix::Environment environment(workspace.home(), name.empty() ? recipe.manifest.name : name);
  recipe.name = environment.name();
  recipe.wsl2 = workspace.machine().host.wsl2;
  // If the manifest is a link, the project is where the link is.
  if (!is_within(path, workspace.home().scratch()))
    recipe.source = real_path(absolute_path(path).parent_path()) / path.filename();

  LockUpdate lock_update(path, recipe.manifest, matrix, request.hosts, locked || request.options.dry_run);
  sources::Supplier supplier = open_supplier(workspace, with_manifest(locations, recipe.manifest, path));
  const build::Consent consent = consent_for(workspace, source_options);
  const Locker locker(matrix, recipe.manifest, supplier, consent);
  recipe.lock = lock_update.finish(locker, workspace.frontend());
  recipe.entry = *plan::entry_for(recipe.lock.content(), matrix, recipe.manifest, request.hosts[0]);
  workspace.frontend().note(fmt::format("{}: {}", recipe.name, recipe.entry.choice.stack.summary()));
  workspace.frontend().show(plan::check_fit(matrix, recipe.manifest, recipe.entry.choice, request.hosts[0]));

  const FileLock only_writer = environment.lock(workspace.frontend());
  request.may_change_lock = !locked;
  for (;;) {
    try {
      return install(workspace, supplier, consent, environment, request);
    } catch (const LockLacks& lacks) {
      if (!request.may_change_lock) throw;
      workspace.frontend().note(fmt::format("Completing the lock, because {}", lacks.what()));
      lock::Entry whole = recipe.entry;
      try {
        whole = locker.complete(recipe.entry, lacks, request.hosts);
      } catch (const sources::Unavailable& refusal) {
        workspace.frontend().warn(refusal.what());
      }
      // If nothing could be added, the next try reports the fault as it is.
      request.may_change_lock = whole.components.size() > recipe.entry.components.size() ||
                                whole.extensions.size() > recipe.entry.extensions.size();
      recipe.lock = lock_update.replace(recipe.entry, whole, workspace.frontend());
      recipe.entry = *plan::entry_for(recipe.lock.content(), matrix, recipe.manifest, request.hosts[0]);
    }
  }
}

}  // namespace

Installed create(Workspace& workspace, const CreateOptions& options) {
  InstallRequest request{{}, hosts_for(workspace, options.hosts, workspace.machine().host), options.install};
  request.only_these_gpus = !options.hosts.files.empty() || !options.hosts.gpus.empty();
  if (!options.prefix.empty()) request.prefix = real_path(options.prefix);
  if (options.bundle.empty()) {
    const bool may_write = !options.locked && !options.install.dry_run;
    ManifestFile file = may_write ? open_or_import(workspace, options.manifest, true)
                                  : ManifestFile{find_manifest(options.manifest), ""};
    if (options.relax) {
      const fs::path lock = lock::lock_path_for(file.path);
      const lock::Lock old = present(lock) ? lock::read_lock(lock) : lock::Lock();
      if (find_staleness(old, workspace.matrix(), load_manifest(file.path, workspace.matrix()), request.hosts,
                         false))
        relax_and_lock(workspace, file, request.hosts, options.sources, old);
    }
    return create_from(workspace, file.path, choose_locations(workspace, options.sources), options.name,
                       options.locked, options.sources, std::move(request));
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
  return create_from(workspace, project / default_manifest,
                     sources::Locations::from(workspace.env(), mirror, true), options.name, true,
                     options.sources, std::move(request));
}

Installed run_build_steps(Workspace& workspace, const CreateOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  const prefix::Environment environment(workspace.home(), options.name);
  const prefix::Generation current = environment.require_current();
  const host::Host& own = workspace.machine().host;
  InstallRequest request{
      stored_recipe(workspace, environment.name(), current),
      hosts_for(workspace, options.hosts, own.gpus.empty() ? stored_host(current, matrix) : own),
      options.install};
  const prefix::Recipe& recipe = request.recipe;
  const sources::Locations locations = choose_locations(workspace, options.sources, current.record().mirror);

  if (const fs::path path = recipe.source;
      !path.empty() && present(path) &&
      manifest::digest(load_manifest(path, matrix)) != manifest::digest(recipe.manifest))
    return create_from(workspace, path, locations, environment.name(), false, options.sources,
                       std::move(request));

  if (recipe.manifest.steps.empty()) workspace.frontend().note(environment.name() + " has no build steps");
  for (const host::Host& host : request.hosts) {
    const Findings findings = plan::check_fit(matrix, recipe.manifest, recipe.entry.choice, host);
    if (options.hosts.any() && has_error(findings))
      throw NoStack(
          fmt::format(
              "the stack of {} does not fit {}; `envforge create` with these hosts plans one that does",
              environment.name(), host.name),
          findings);
  }
  sources::Supplier supplier =
      open_supplier(workspace, with_manifest(locations, recipe.manifest, recipe.source));
  const FileLock only_writer = environment.lock(workspace.frontend());
  return install(workspace, supplier, consent_for(workspace, options.sources), environment,
                 std::move(request));
}

}  // namespace envforge::pipeline
