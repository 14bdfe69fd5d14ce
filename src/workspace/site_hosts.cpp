#include "workspace/site_hosts.h"

#include <fmt/format.h>

#include "home/config.h"

namespace envforge {

HostOptions with_site_hosts(Workspace& workspace, HostOptions options) {
  if (options.describes_hosts() || !options.os.empty() || !options.arch.empty()) return options;
  const auto [folder, origin] = find_setting(workspace.env(), "hosts");
  if (folder.empty() || folder == "none" || !workspace.machine().host.gpus.empty()) return options;
  if (!present(folder))
    throw bad_input(fmt::format("{} gives {} for `hosts`, and that does not exist", origin, folder),
                    "correct it there, or set ENVFORGE_HOSTS=none to plan for this machine");
  workspace.frontend().note(fmt::format(
      "This machine has no GPU, so envforge plans for the hosts in {}. --host chooses others.", folder));
  options.files = {folder};
  return options;
}

}  // namespace envforge
