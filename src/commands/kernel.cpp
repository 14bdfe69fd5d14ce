#include "commands/kernel.h"

#include "generation/kernels.h"
#include "install/hand_installed.h"
#include "os/interrupt.h"
#include "workspace/generations.h"

namespace envforge {

namespace {

void prepare_for_kernel(Workspace& workspace, const Environment& environment, const SourceOptions& options) {
  const FileLock only_writer = environment.lock_existing(workspace.frontend());
  const Generation current = environment.require_current();
  if (current.site_packages().empty())
    throw bad_input(environment.name() + " has no Python",
                    "add `python` or a framework to its manifest, and run `envforge create`");
  const manifest::Manifest manifest = stored_manifest(current, workspace.matrix());
  const Supplier supplier =
      open_supplier(workspace, with_manifest(choose_locations(workspace, options, current.record().mirror),
                                             manifest, current.record().manifest));
  for (const Generation& stack : current.stacks()) {
    if (!stack.site_packages().empty() && stack.entry().platform.is_native())
      require_ipykernel(stack, Indexes::of(manifest.rows.at(stack.entry().choice.row)), workspace.env(),
                        supplier.clients());
  }
}

}  // namespace

fs::path register_kernel(Workspace& workspace, const std::string& name, bool cpu_only,
                         const SourceOptions& sources) {
  const Environment environment(workspace.home(), name);
  defer_interrupts();
  prepare_for_kernel(workspace, environment, sources);
  return register_kernel(environment, cpu_only, workspace.matrix().libraries, workspace.env());
}

Strings remove_kernels(Workspace& workspace, const std::string& name) {
  return remove_kernels(Environment(workspace.home(), name), workspace.env());
}

}  // namespace envforge
