#include "sync/layers.h"

#include <fmt/format.h>

#include "activate/bases.h"
#include "activate/forwarding.h"
#include "install/up_to_date.h"
#include "lock/lock_file.h"
#include "os/disk.h"
#include "project/base_key.h"
#include "workspace/generations.h"
#include "workspace/installed_base.h"
#include "workspace/manifests.h"
#include "workspace/names.h"
#include "workspace/rollback_hold.h"
#include "workspace/served_hosts.h"

namespace envforge {

// NOLINTNEXTLINE(misc-no-recursion): a base may have a base, and reading the manifest refuses a circle
void sync_base(Workspace& workspace, const SyncOptions& layer) {
  if (layer.is_from_bundle || layer.install.dry_run || !is_file(layer.manifest) ||
      yaml::parse(read_input(layer.manifest, "manifest"), layer.manifest).find("base") == nullptr)
    return;
  const plan::Matrix& matrix = workspace.matrix();
  const std::optional<manifest::Base> base = load_manifest(layer.manifest, matrix).base;
  if (!base) return;
  const fs::path path = project::base_path_of(*base, layer.manifest);
  const std::optional<Generation> installed = installed_base(workspace, *base, layer.manifest);
  const Home& home = workspace.home();
  if (installed) {
    const Environment own(home, environment_of(home, path, base->name));
    const bool is_shared = !own.current() || own.current()->root() != installed->root();
    if (present(installed->rollback_path()) && installed->installed_lock().manifest != base->manifest_digest)
      workspace.frontend().warn(
          fmt::format("the base {} has been rolled back, but its manifest and lock have not, and a layer "
                      "follows those two files. Its owner should undo the change in them too",
                      base->name));
    if (is_shared || is_held_by_rollback(*installed, load_manifest(path, matrix), path) ||
        is_up_to_date(own, own_stack(workspace, *installed), load_manifest(path, matrix), path, matrix))
      return;
  }
  workspace.frontend().note(
      fmt::format("{} the base, {}", installed ? "Updating" : "Installing", base->name));
  SyncOptions options{.manifest = path,
                      .locked = layer.locked,
                      .is_implicit = installed.has_value(),
                      .hosts = installed ? HostOptions() : layer.hosts,
                      .sources = layer.sources,
                      .install = layer.install};
  options.install.take_over = options.install.drop_extras = false;
  if (!sync_project(workspace, options).installed.ok())
    throw failure(fmt::format("the base {} has failed its check", base->name),
                  fmt::format("`envforge create {}` shows why", typed_path(path.string())));
}

bool waits_for_base(Workspace& workspace, const manifest::Manifest& layer, const fs::path& path) {
  const std::optional<Generation> installed =
      layer.base ? installed_base(workspace, *layer.base, path) : std::nullopt;
  if (!installed || is_within(activate::stable_path_of(installed->root()), workspace.home().root()))
    return false;
  const fs::path lock = lock::lock_path_for(project::base_path_of(*layer.base, path));
  return present(lock) && lock::read_lock(lock).manifest != layer.base->manifest_digest;
}

fs::path manifest_behind_its_base(const Environment& environment) {
  const std::optional<Generation> current = environment.current();
  if (!current || activate::has_current_bases(current->root())) return {};
  const fs::path manifest = current->record().manifest;
  return is_file(manifest) && is_own_or_administrators(current->root()) &&
                 !disk::is_read_only(current->records())
             ? manifest
             : fs::path();
}

bool add_hosts_of_base(Workspace& workspace, const Recipe& recipe, host::Hosts& hosts) {
  const std::optional<Generation> base =
      recipe.manifest.base ? installed_base(workspace, *recipe.manifest.base, recipe.source) : std::nullopt;
  for (const host::Host& host : base ? all_hosts(readable_stacks(workspace, *base)) : host::Hosts()) {
    const auto is_it = [&](const host::Host& other) { return host::is_same_machine(host, other); };
    if (!host.gpus.empty() && std::ranges::none_of(hosts, is_it)) hosts.push_back(host);
  }
  return base.has_value();
}

}  // namespace envforge
