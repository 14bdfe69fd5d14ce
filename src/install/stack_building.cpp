#include "install/stack_building.h"

#include "activate/choosing.h"
#include "build/runner.h"
#include "generation/bytecode.h"
#include "generation/dependencies.h"
#include "generation/kernels.h"
#include "generation/limits.h"
#include "install/approval.h"
#include "install/fill.h"
#include "install/folders.h"
#include "install/hand_installed.h"
#include "manifest/secrets.h"
#include "os/disk.h"
#include "os/system.h"

namespace envforge {

namespace {

GenerationRecord record_for(const Recipe& recipe, const Supplier& supplier, Strings keys) {
  GenerationRecord record{0, recipe.digest(), recipe.entry.summary(), "", {}, {}, recipe.source};
  // A bundle is unpacked into a scratch folder, which is gone once this command ends.
  const std::string& mirror = supplier.clients().locations().mirror;
  if (!is_within(mirror, supplier.clients().home().scratch())) record.mirror = redact(mirror);
  const auto& borrowed = supplier.store().borrowed();
  append(keys, store_keys(recipe.own_entry()));
  for (const std::string& key : keys) {
    if (borrowed.contains(key)) {
      record.shared.push_back(borrowed.at(key));
    } else {
      record.store.push_back(key);
    }
  }
  return record;
}

/// The stacks with which a new one may share its editable files.
std::vector<Generation> relatives_of(const Generation& stack, const StackJob& job,
                                     const InstallRequest& request) {
  std::vector<Generation> relatives;
  // A step may patch a file in place, which must change no other stack.
  if (!job.stale_steps.empty()) return relatives;
  if (job.earlier && !request.is_repair() && !request.takes_over) relatives.push_back(*job.earlier);
  if (stack.place() > 0) relatives.push_back(stack.whole());
  return relatives;
}

}  // namespace

Result<GenerationRecord> build_stack(Workspace& workspace, Supplier& supplier, const build::Consent& consent,
                                     const Environment& environment, const Generation& generation,
                                     const StackJob& job, const InstallRequest& request,
                                     const std::vector<Handover>& handovers) {
  const plan::Matrix& matrix = workspace.matrix();
  const Recipe& recipe = job.recipe;
  const std::optional<Generation>& earlier = job.earlier;
  disk::make_folders(generation.records());
  GenerationBuilder builder(generation, recipe, supplier.store(), relatives_of(generation, job, request));
  if (const Strings changed = earlier ? changed_folders(*earlier) : Strings(); !changed.empty())
    workspace.frontend().note("Building again, since its folder has changed: " + join(changed, ", "));
  Result<Filled> filled = fill_generation(builder, recipe, matrix, supplier, earlier);
  if (!filled) return filled.refusal();
  consent.require(replacements_in(builder, job, supplier));
  if (!request.is_repair() && !recipe.entry.choice.stack.python.empty())
    require_dependencies(generation, recipe, matrix);

  const build::StepContext context{
      generation.root(),
      earlier ? earlier->root() : fs::path(),
      recipe.source.parent_path(),
      workspace.home().scratch(),
      workspace.home().logs() / environment.name(),
      variables_for_building(generation.root(),
                             activate::launch_on(workspace.this_machine(), generation.root()),
                             workspace.env()),
      request.options.jobs == 0 ? usable_cores() : request.options.jobs,
      manifest::readers_of_copies(recipe.manifest)};
  build::run_steps(recipe.manifest.steps, job.stale_steps,
                   build::BuildTarget::of(recipe.entry, matrix.libraries), context, workspace.frontend());
  remember_distributions(generation);
  record_folders(generation, recipe.own_entry(), supplier.clients().locations());
  {
    const Stage stage(workspace.frontend(), "Recording the installed files");
    if (!recipe.entry.choice.stack.python.empty()) {
      limit_installers(generation, recipe, matrix);
      builder.share_bytecode(generations_with(workspace.home(), filled->keys), supplier.pool());
    }
    builder.write_listing(filled->has_built || !recipe.manifest.steps.empty(), supplier.pool());
  }
  const Indexes indexes = Indexes::of(recipe.request());
  for (const Handover& handover : handovers)
    carry_packages(handover.packages, handover.from, generation, matrix, indexes, supplier.clients());
  if (earlier && recipe.entry.platform.is_native() && !generation.site_packages().empty() &&
      has_kernel(environment, workspace.env()))
    require_ipykernel(generation, indexes, workspace.env(), supplier.clients());
  generation.write_record(generation.lock_path(), recipe.lock.text());
  return record_for(recipe, supplier, filled->keys);
}

}  // namespace envforge
