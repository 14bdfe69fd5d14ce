#include "pipeline/kernel.h"

#include "os/interrupt.h"
#include "prefix/kernels.h"
#include "sources/pypi.h"

namespace envforge::pipeline {

namespace {

/// ipykernel goes in like a package that was installed by hand, and so is carried into later generations.
void require_ipykernel(Workspace& workspace, const prefix::Environment& environment,
                       const SourceOptions& options) {
  const FileLock only_writer = environment.lock_existing(workspace.frontend());
  const prefix::Generation current = environment.require_current();
  if (current.site_packages().empty())
    throw bad_input(environment.name() + " has no Python",
                    "add `python` or a framework to its manifest, and run `envforge create`");
  const fs::path python = current.root() / "bin/python";
  const char* script = "import importlib.util as u, sys; sys.exit(not u.find_spec('ipykernel'))";
  if (run({{python, "-B", "-c", script}, workspace.env(), "/"}).ok()) return;
  const Task task(workspace.frontend(),
                  "Installing ipykernel; list it under `pip` in the manifest to have it locked");
  const sources::Supplier supplier =
      open_supplier(workspace, choose_locations(workspace, options, current.record().mirror));
  sources::install_beside(supplier.clients(), "ipykernel", current.entry().python, python);
}

}  // namespace

fs::path register_kernel(Workspace& workspace, const std::string& name, bool cpu_only,
                         const SourceOptions& sources) {
  const prefix::Environment environment(workspace.home(), name);
  defer_interrupts();
  require_ipykernel(workspace, environment, sources);
  return prefix::register_kernel(environment, cpu_only, workspace.matrix().libraries, workspace.env());
}

Strings remove_kernels(Workspace& workspace, const std::string& name) {
  return prefix::remove_kernels(prefix::Environment(workspace.home(), name), workspace.env());
}

}  // namespace envforge::pipeline
