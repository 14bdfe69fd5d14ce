#include "workspace/fetching.h"

#include "home/config.h"
#include "manifest/package_keys.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "os/system.h"

namespace envforge {

Locations choose_locations(Workspace& workspace, const SourceOptions& options,
                           const std::string& earlier_mirror, const fs::path& being_filled) {
  std::string mirror =
      options.mirror.empty() ? find_setting(workspace.env(), "mirror").value : options.mirror;
  if (!mirror.empty() && real_path(mirror) == being_filled) mirror.clear();
  Locations locations = Locations::from(workspace.env(), mirror == "none" ? "" : mirror, options.offline);
  if (mirror.empty()) locations.mirror = earlier_mirror;
  return locations;
}

Locations with_manifest(Locations locations, const manifest::Manifest& manifest, const fs::path& path) {
  // An environment from a bundle has no manifest of its own.
  if (!path.empty()) locations.project = absolute_path(path).parent_path();
  locations.addresses = manifest::addresses_in(manifest);
  for (const manifest::Request& row : manifest.rows) append(locations.find_links, row.find_links);
  return locations;
}

Supplier open_supplier(Workspace& workspace, Locations locations, Depth depth) {
  defer_interrupts();
  if (const Home& home = workspace.home(); home.is_shared_store() && !home.is_read_only()) {
    make_new_files_readable();
    disk::make_folders(home.root());
    disk::let_everyone_read(home.root());
  }
  return Supplier(Clients(workspace.home(), workspace.env(), std::move(locations), workspace.frontend()),
                  depth);
}

build::Consent consent_for(Workspace& workspace, const SourceOptions& options) {
  return {workspace.home().consents(), options.allow_build,
          [&frontend = workspace.frontend()](const Strings& descriptions) {
            return frontend.confirm("This needs your consent:\n  " + join(descriptions, "\n  ") +
                                    "\nAllow it, and remember that?");
          }};
}

}  // namespace envforge
