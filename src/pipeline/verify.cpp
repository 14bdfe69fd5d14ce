#include "pipeline/verify.h"

#include <fmt/format.h>

#include "check/report_json.h"
#include "os/interrupt.h"
#include "pipeline/generations.h"

namespace envforge::pipeline {

namespace {

Installed repair(Workspace& workspace, const prefix::Environment& environment,
                 const prefix::Generation& damaged, const VerifyOptions& options) {
  InstallRequest request{stored_recipe(workspace, environment.name(), damaged),
                         {stored_host(damaged, workspace.matrix())},
                         options.install};
  if (manifest::digest(request.recipe.manifest) != lock::read_lock(damaged.entry_path()).manifest ||
      request.recipe.digest() != damaged.record().digest)
    throw failure(fmt::format("the manifest or lock that {} keeps is itself damaged", environment.name()),
                  "run `envforge create` with the original manifest");
  request.is_repair = true;
  request.restores_lock = true;
  keep_way_of_checking(damaged, request.options);
  sources::Supplier supplier =
      open_supplier(workspace,
                    with_manifest(choose_locations(workspace, options.sources, damaged.record().mirror),
                                  request.recipe.manifest, request.recipe.source),
                    Depth::full);
  return install(workspace, supplier, consent_for(workspace, options.sources), environment,
                 std::move(request));
}

}  // namespace

Verified verify(Workspace& workspace, const VerifyOptions& options) {
  const prefix::Environment environment(workspace.home(), options.name);
  defer_interrupts();
  const FileLock only_writer = environment.lock_existing(workspace.frontend());
  const prefix::Generation current = environment.require_current();
  Verified result{
      compare_with_listings(workspace.home(), environment, current, Depth::full, &workspace.frontend())};

  const bool restores_packages =
      std::ranges::any_of(result.found.packages, [&](const prefix::PackageChange& change) {
        return change.breaks_lock() || options.install.drop_extras;
      });
  try {
    if (options.repair && (!result.found.damage.empty() || restores_packages))
      result.repair = repair(workspace, environment, current, options);
  } catch (const Error&) {
    result.repair_error = std::current_exception();
  }
  return result;
}

}  // namespace envforge::pipeline
