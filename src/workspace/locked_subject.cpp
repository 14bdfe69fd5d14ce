#include "workspace/locked_subject.h"

#include <fmt/format.h>

#include "workspace/generations.h"
#include "workspace/manifests.h"
#include "workspace/served_hosts.h"

namespace envforge {

LockedSubject open_locked_subject(Workspace& workspace, const std::string& given) {
  const bool is_path = present(given) || given.ends_with(".yaml") || !manifest::is_valid_name(given);
  if (is_path && !(workspace.has_home() && has(Environment::names(workspace.home()), given)))
    return open_locked_manifest(workspace, given);
  return open_locked_environment(workspace, Environment(workspace.home(), given));
}

LockedSubject open_locked_environment(Workspace& workspace, const Environment& environment) {
  const Generation current = environment.require_current();
  return {environment.name(), stored_manifest(current, workspace.matrix()), current.whole_lock().content(),
          stored_stacks(workspace, current)};
}

LockedSubject open_locked_manifest(Workspace& workspace, const fs::path& manifest) {
  const fs::path path = find_manifest(manifest);
  const manifest::Manifest read = load_manifest_as_locked(path, workspace.matrix());
  const lock::Lock lock =
      present(lock::lock_path_for(path)) ? lock::read_lock(lock::lock_path_for(path)) : lock::Lock();
  if (lock.manifest != manifest::digest(read))
    throw bad_input(
        fmt::format("{} has no current lock", path.string()),
        "run `envforge lock` first; for other machines, give it their host files, or --gpu and --driver");
  return {read.name, read, lock};
}

}  // namespace envforge
