#include "commands/verify.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "os/interrupt.h"
#include "workspace/generations.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

Installed repair(Workspace& workspace, const Environment& environment, const Generation& damaged,
                 const VerifyOptions& options) {
  InstallRequest request{stored_recipe(workspace, environment.name(), damaged),
                         {},
                         options.install,
                         stored_stacks(workspace, damaged)};
  request.hosts = all_hosts(request.stacks);
  const Recipe& recipe = request.recipe;
  const bool needs_project =
      !recipe.manifest.steps.empty() || std::ranges::any_of(recipe.entry.python, [](const Package& package) {
        return std::holds_alternative<LocalPath>(package.origin);
      });
  const bool lacks_project = needs_project && damaged.record().state != GenerationRecord::State::intact;
  if (lacks_project || manifest::digest(recipe.manifest) != damaged.installed_lock().manifest)
    throw failure(fmt::format("the records of {} no longer say what it was made from", environment.name()),
                  damaged.create_advice());
  if (damaged.record().state != GenerationRecord::State::intact && options.sources.mirror.empty())
    workspace.frontend().warn(
        "the record of where its packages came from is lost; if that was a mirror, give --mirror");
  request.reason = InstallRequest::Reason::repair;
  inherit_check_options(damaged, request.options);
  Supplier supplier =
      open_supplier(workspace,
                    with_manifest(choose_locations(workspace, options.sources, damaged.record().mirror),
                                  request.recipe.manifest, request.recipe.source),
                    Depth::full);
  return install(workspace, supplier, consent_for(workspace, options.sources), environment, request);
}

}  // namespace

Verified verify(Workspace& workspace, const VerifyOptions& options) {
  const Environment environment(workspace.home(), options.name);
  defer_interrupts();
  // Where nothing can be written, the generation is only kept from being removed.
  std::optional<FileLock> only_writer;
  try {
    if (options.repair || !workspace.home().is_read_only())
      only_writer = environment.lock_existing(workspace.frontend());
  } catch (const Error& error) {
    if (options.repair || error.fault() != Fault::disk_full) throw;
  }
  const Generation current = environment.require_current();
  const std::optional<File> in_use = activate::hold(current.root());
  Verified result{compare_with_listings(workspace.home(), workspace.matrix(), environment, current,
                                        Depth::full, &workspace.frontend())};

  const bool restores_packages = std::ranges::any_of(result.found.packages, [&](const PackageChange& change) {
    return change.breaks_lock() || options.install.drop_extras;
  });
  try {
    if (options.repair && (!result.found.has_locked_files() || restores_packages))
      result.repair = repair(workspace, environment, current, options);
    if (result.repair && result.repair->result == Installed::Result::switched)
      result.left = compare_with_listings(workspace.home(), workspace.matrix(), environment,
                                          environment.require_current(), Depth::quick);
  } catch (const Error&) {
    result.repair_error = std::current_exception();
  }
  return result;
}

}  // namespace envforge
