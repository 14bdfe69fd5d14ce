#include "pipeline/kernel.h"

#include "os/interrupt.h"
#include "pipeline/generations.h"
#include "pipeline/hand_installed.h"
#include "prefix/kernels.h"

namespace envforge::pipeline {

namespace {

void prepare_for_kernel(Workspace& workspace, const prefix::Environment& environment,
                        const SourceOptions& options) {
  const FileLock only_writer = environment.lock_existing(workspace.frontend());
  const prefix::Generation current = environment.require_current();
  if (current.site_packages().empty())
    throw bad_input(environment.name() + " has no Python",
                    "add `python` or a framework to its manifest, and run `envforge create`");
  const manifest::Manifest manifest = stored_manifest(current, workspace.matrix());
  const sources::Supplier supplier =
      open_supplier(workspace, with_manifest(choose_locations(workspace, options, current.record().mirror),
                                             manifest, current.record().manifest));
  for (const prefix::Generation& stack : current.stacks()) {
    if (!stack.site_packages().empty() && stack.entry().platform.is_native())
      require_ipykernel(stack, sources::Indexes::of(manifest.rows.at(stack.entry().choice.row)),
                        workspace.env(), supplier.clients());
  }
}

}  // namespace

fs::path register_kernel(Workspace& workspace, const std::string& name, bool cpu_only,
                         const SourceOptions& sources) {
  const prefix::Environment environment(workspace.home(), name);
  defer_interrupts();
  prepare_for_kernel(workspace, environment, sources);
  return prefix::register_kernel(environment, cpu_only, workspace.matrix().libraries, workspace.env());
}

Strings remove_kernels(Workspace& workspace, const std::string& name) {
  return prefix::remove_kernels(prefix::Environment(workspace.home(), name), workspace.env());
}

}  // namespace envforge::pipeline
