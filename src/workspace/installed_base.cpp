#include "workspace/installed_base.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "os/conventions.h"
#include "project/base_key.h"
#include "workspace/names.h"

namespace envforge {

namespace {

std::optional<Generation> base_in(const Home& home, const manifest::Base& base, const fs::path& file) {
  if (!may_list(home.envs())) return std::nullopt;
  std::optional<Generation> current = Environment(home, environment_of(home, file, base.name)).current();
  if (!current ||
      (!is_made_from_file(*current, file) && current->installed_lock().manifest != base.manifest_digest))
    return std::nullopt;
  // This throws if the home has been moved, or if this user may not read it.
  std::ignore = activate::read_launch(current->root());
  return current;
}

}  // namespace

std::optional<Generation> installed_base(Workspace& workspace, const manifest::Base& base,
                                         const fs::path& layer) {
  // A layer needs symbolic links.
  if (on_windows || layer.empty() || is_within(layer, workspace.home().projects())) return std::nullopt;
  const Home& own = workspace.home();
  const fs::path file = project::base_path_of(base, layer);
  if (!own.shared_store().empty() && !own.is_shared_store()) {
    const Home shared(Environ{{"ENVFORGE_HOME", own.shared_store().parent_path().parent_path()}});
    try {
      if (std::optional<Generation> found = base_in(shared, base, file)) return found;
    } catch (const Error& error) {
      workspace.frontend().warn(fmt::format("not using the shared {}, because {}; tell its administrator",
                                            base.name, error.what()));
    }
  }
  return base_in(own, base, file);
}

}  // namespace envforge
