#include "pipeline/create.h"

#include <fmt/format.h>

#include "lab/bundle.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "pipeline/following.h"
#include "pipeline/generations.h"
#include "pipeline/lock_update.h"
#include "pipeline/manifests.h"
#include "pipeline/relax.h"
#include "plan/lock_entries.h"

namespace envforge::pipeline {

namespace {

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
  const manifest::Manifest manifest = request.recipe.manifest = load_manifest(path, matrix);
  const prefix::Environment environment(workspace.home(),
                                        options.name.empty() ? manifest.name : options.name);
  if (!is_within(path, workspace.home().scratch())) request.recipe.source = source_path(path);
  if (const auto owner = other_owner(environment, path))
    workspace.frontend().warn(
        fmt::format("the environment {} was made from {}, and {} takes the name over. To have both, give one "
                    "of them another `name`",
                    environment.name(), owner->string(),
                    options.bundle.empty() ? source_path(path).string() : "the bundle"));

  LockUpdate lock(path, manifest, matrix, request.hosts, only_reads);
  sources::Supplier supplier = open_supplier(workspace, with_manifest(locations, manifest, path));
  const build::Consent consent = consent_for(workspace, options.sources);
  lock.finish(Locker(matrix, manifest, supplier, consent));
  only_writer.reset();
  if (!options.is_implicit || !environment.current()) {
    const Choice& choice = plan::entry_for(lock.lock().content(), matrix, manifest, request.hosts[0])->choice;
    workspace.frontend().note(fmt::format("{}: {}", environment.name(), choice.stack.summary()));
    workspace.frontend().show(plan::check_fit(matrix, manifest, choice, request.hosts[0]));
  }
  request.may_change_lock = !options.locked;
  return follow_lock(workspace, supplier, consent, environment, lock, std::move(request));
}

}  // namespace

Installed create(Workspace& workspace, const CreateOptions& options) {
  const auto current =
      options.is_implicit ? prefix::Environment(workspace.home(), options.name).current() : std::nullopt;
  InstallRequest request{
      {}, hosts_for(workspace, options.hosts, usual_host(workspace, current)), options.install};
  request.only_these_gpus = !options.hosts.files.empty() || !options.hosts.gpus.empty();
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
  const prefix::Generation current = environment.require_current();
  InstallRequest request{stored_recipe(workspace, environment.name(), current),
                         hosts_for(workspace, options.hosts, usual_host(workspace, current)),
                         options.install};
  const prefix::Recipe& recipe = request.recipe;
  const sources::Locations locations = choose_locations(workspace, options.sources, current.record().mirror);

  if (const fs::path path = recipe.source;
      !path.empty() && present(path) &&
      manifest::digest(load_manifest(path, matrix)) != manifest::digest(recipe.manifest))
    return create_from(workspace, path, locations, options, std::move(request));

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
  std::optional<FileLock> only_writer;
  if (!options.install.dry_run) only_writer = environment.lock(workspace.frontend());
  return install(workspace, supplier, consent_for(workspace, options.sources), environment,
                 std::move(request));
}

}  // namespace envforge::pipeline
