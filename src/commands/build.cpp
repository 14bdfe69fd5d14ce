#include "commands/build.h"

#include <fmt/format.h>

#include "sync/stacks_to_serve.h"
#include "workspace/generations.h"
#include "workspace/manifests.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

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
              request.recipe.name, host.name),
          plan::check_fit(matrix, manifest, installed[0].entry.choice, host));
  }
  return plan::arrange(matrix, installed, plan::with_others(installed, wanted));
}

}  // namespace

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

}  // namespace envforge
