#include "home/mount.h"

#include <fmt/format.h>

#include "os/mounts.h"

namespace envforge {
namespace {

bool beegfs_has_global_locks(const Mount& mount, const std::string& system) {
  std::string file = "/etc/beegfs/beegfs-client.conf";
  for (const std::string& option : mount.options) {
    if (option.starts_with("cfgFile=")) file = option.substr(8);
  }
  return std::ranges::any_of(words(try_read_file(system + file).value_or(""), "\n"),
                             [](const std::string& line) {
                               const Strings setting = words(line, " \t\r=");
                               return setting.size() > 1 && setting[0] == "tuneUseGlobalFileLocks" &&
                                      has({"true", "yes", "1"}, lower(setting[1]));
                             });
}

/// What the mount lacks. It is empty if one of the two kinds of lock that envforge takes reaches the other
/// nodes.
std::string remedy_for(const Mount& mount, const std::string& system) {
  const auto with = [&](const char* option) { return has(mount.options, option); };
  if (mount.type.starts_with("nfs") && (with("nolock") || with("local_lock=all")))
    return "mount it without `nolock` and `local_lock=all`";
  if (mount.type == "lustre" && !with("flock"))
    return "mount it with `flock`, and not `localflock` or `noflock`";
  if (mount.type == "beegfs" && !beegfs_has_global_locks(mount, system))
    return "set `tuneUseGlobalFileLocks = true` for its clients";
  if ((mount.type == "cifs" || mount.type == "smb3") && with("nobrl")) return "mount it without `nobrl`";
  return mount.type == "fuse.sshfs" ? "share it in another way than sshfs" : "";
}

}  // namespace

std::optional<LocalLocks> find_local_locks(const fs::path& folder, const Environ& env) {
  if (on_windows) return std::nullopt;
  const std::string system = value_of(env, "ENVFORGE_SYSROOT");
  const Mount mount = mount_of(folder, env);
  const std::string remedy = remedy_for(mount, system);
  if (remedy.empty()) return std::nullopt;
  return LocalLocks{fmt::format("file locks on {} ({}) do not reach other nodes, so `gc` and `remove` cannot "
                                "see a job or an envforge that uses {} from another node",
                                mount.folder.string(), mount.type, folder.string()),
                    fmt::format("ask the administrator to {}; until then, change environments from one node "
                                "only, and run `gc` and `remove` only while no job runs",
                                remedy)};
}

}  // namespace envforge
