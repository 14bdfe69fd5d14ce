#include "os/mounts.h"

#include <algorithm>

namespace envforge {

namespace {

std::string unescape(const std::string& field) {
  return replace_all(replace_all(field, "\\040", " "), "\\134", "\\");
}

}  // namespace

bool Mount::is_on_network() const {
  return has({"nfs", "nfs4", "lustre", "beegfs", "gpfs", "panfs", "wekafs", "ceph", "afs", "cifs", "smb3",
              "dvs", "fuse.ceph-fuse", "fuse.glusterfs", "fuse.juicefs", "fuse.quobyte", "fuse.sshfs"},
             type);
}

Mount mount_of(const fs::path& folder, const Environ& env) {
  const std::string system = value_of(env, "ENVFORGE_SYSROOT");
  Mount best;
  for (const std::string& line : words(try_read_file(system + "/proc/self/mountinfo").value_or(""), "\n")) {
    // The fifth field is the folder. After a dash come the type, the device and the options.
    const Strings fields = words(line);
    const auto dash = std::ranges::find(fields, "-");
    if (dash - fields.begin() < 6 || fields.end() - dash < 4) continue;
    const fs::path place = unescape(fields[4]);
    if (is_within(folder, place) && place.string().size() >= best.folder.string().size())
      best = {place, dash[1], split(unescape(fields[5] + "," + dash[3]), ',')};
  }
  return best;
}

}  // namespace envforge
