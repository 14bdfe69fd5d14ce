#include "pipeline/following.h"

#include <fmt/format.h>

#include "pipeline/generations.h"
#include "plan/lock_entries.h"
#include "sources/unavailable.h"

namespace envforge::pipeline {

std::vector<host::Host> hosts_for(Workspace& workspace, const HostOptions& options, const host::Host& base) {
  const host::Host& own = workspace.machine().host;
  std::vector<host::Host> hosts = choose_hosts(options, workspace.matrix(), base);
  std::stable_partition(hosts.begin(), hosts.end(),
                        [&](const host::Host& host) { return host.kind() == own.kind(); });
  std::stable_partition(hosts.begin(), hosts.end(),
                        [&](const host::Host& host) { return host.name == own.name; });
  return hosts;
}

host::Host usual_host(Workspace& workspace, const std::optional<prefix::Generation>& current) {
  const host::Host& own = workspace.machine().host;
  return own.gpus.empty() && current ? stored_host_or_own(workspace, *current) : own;
}

fs::path source_path(const fs::path& manifest_path) {
  // If the manifest is a link, the project is where the link is.
  return real_path(absolute_path(manifest_path).parent_path()) / manifest_path.filename();
}

std::optional<fs::path> other_owner(const prefix::Environment& environment, const fs::path& manifest_path) {
  const std::optional<prefix::Generation> current = environment.current();
  const fs::path owner = current ? current->record().manifest : "";
  return !owner.empty() && owner != source_path(manifest_path) && is_file(owner) ? std::optional(owner)
                                                                                 : std::nullopt;
}

Installed follow_lock(Workspace& workspace, sources::Supplier& supplier, const build::Consent& consent,
                      const prefix::Environment& environment, LockUpdate& lock, InstallRequest request) {
  const plan::Matrix& matrix = workspace.matrix();
  prefix::Recipe& recipe = request.recipe;
  recipe.name = environment.name();
  recipe.wsl2 = workspace.machine().host.wsl2;
  request.restores_lock = true;
  for (;;) {
    recipe.lock = lock.lock();
    recipe.entry = *plan::entry_for(recipe.lock.content(), matrix, recipe.manifest, request.hosts[0]);
    try {
      std::optional<FileLock> only_writer;
      if (!request.options.dry_run) only_writer = environment.lock(workspace.frontend());
      return install(workspace, supplier, consent, environment, request);
    } catch (const LockLacks& lacks) {
      if (!request.may_change_lock) throw;
      workspace.frontend().note(fmt::format("Completing the lock, because {}", lacks.what()));
      lock::Entry whole = recipe.entry;
      try {
        whole =
            Locker(matrix, recipe.manifest, supplier, consent).complete(recipe.entry, lacks, request.hosts);
      } catch (const sources::Unavailable& refusal) {
        workspace.frontend().warn(refusal.what());
      }
      // If nothing could be added, the next try reports the fault as it is.
      request.may_change_lock = whole.components.size() > recipe.entry.components.size() ||
                                whole.extensions.size() > recipe.entry.extensions.size();
      lock.replace(recipe.entry, whole, workspace.home(), workspace.frontend());
    }
  }
}

}  // namespace envforge::pipeline
