#include "activate/caches.h"

#include <algorithm>

#include "os/conventions.h"
#include "os/disk.h"
#include "os/mounts.h"
#include "util/error.h"

namespace envforge::activate {

namespace {

constexpr std::string_view caches_heading = "envforge-caches ";
constexpr unsigned caches_format = 1;
constexpr const char* caches_folder = "kernel-caches";

/// A folder that the scheduler has made for one job goes with that job, so it comes last. The result is empty
/// if none can be used.
fs::path lasting_local_folder(const Environ& env) {
  Strings places{temporary_folder(env), "/tmp", "/var/tmp", value_of(env, "SLURM_TMPDIR")};
  const std::string job = value_of(env, env.contains("SLURM_JOB_ID") ? "SLURM_JOB_ID" : "PBS_JOBID");
  if (places[0] == places.back() || (!job.empty() && contains(places[0], job)))
    std::rotate(places.begin(), places.begin() + 1, places.end());
  for (const std::string& place : places) {
    if (!is_folder(place)) continue;
    // Triton loads libraries from its cache.
    const Mount mount = mount_of(real_path(place), env);
    if (mount.is_on_network() || has(mount.options, "noexec")) continue;
    try {
      return disk::own_folder_in(real_path(place)) / caches_folder;
    } catch (const Error&) {
      // The next place may do.
    }
  }
  return {};
}

}  // namespace

fs::path caches_record(const fs::path& stack) {
  return stack / records_folder / "caches";
}

void add_local_caches(const fs::path& stack, const Environ& env, Launch& launch) {
  const std::string home = user_folder(env);
  if (on_windows || home.empty() || !mount_of(real_path(home), env).is_on_network()) return;
  const Strings lines = words(try_read_file(caches_record(stack)).value_or(""), "\n");
  if (lines.empty() || !lines[0].starts_with(caches_heading)) return;
  require_format(parse_number(lines[0].substr(caches_heading.size())).value_or(0), caches_format,
                 caches_record(stack).string());
  const fs::path folder = lasting_local_folder(env);
  for (const std::string& name : folder.empty() ? Strings() : Strings(lines.begin() + 1, lines.end())) {
    // A job inherits the folder that was chosen on the machine that submitted it.
    const bool is_ours = fs::path(value_of(env, name)).parent_path().filename() == caches_folder;
    if ((!env.contains(name) || is_ours) && std::ranges::count(launch.variables, name, &Variable::name) == 0)
      launch.variables.push_back({Variable::Mode::set, name, folder / lower(name.substr(0, name.find('_')))});
  }
}

}  // namespace envforge::activate
