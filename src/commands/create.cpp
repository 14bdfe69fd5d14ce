#include "commands/create.h"

#include "commands/import.h"
#include "lab/bundle.h"
#include "os/interrupt.h"
#include "workspace/manifests.h"

namespace envforge {

Installed create(Workspace& workspace, SyncOptions options) {
  const bool may_write = !options.locked && !options.install.dry_run;
  options.manifest =
      may_write ? open_or_import(workspace, options.manifest, true).path : find_manifest(options.manifest);
  return sync_project(workspace, options).installed;
}

Installed create_from_bundle(Workspace& workspace, const fs::path& bundle, SyncOptions options) {
  // The machine is asked in a child process, which must start before any thread does.
  std::ignore = workspace.machine();
  defer_interrupts();
  const Scratch work(workspace.home().scratch());
  const fs::path mirror = work.path() / "bundle";
  lab::open_bundle(bundle, mirror, workspace.frontend());
  fs::path project = mirror / lab::bundle_project;
  // Build steps may run again, and a package from a folder is used where it lies.
  if (!load_manifest(project / default_manifest, workspace.matrix()).steps.empty() ||
      names_in(project).size() > 2)
    project = lab::keep_project(project, workspace.home());
  options.manifest = project / default_manifest;
  options.locked = options.sources.offline = true;
  options.sources.mirror = mirror;
  return sync_project(workspace, options).installed;
}

}  // namespace envforge
