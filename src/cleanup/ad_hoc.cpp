#include "cleanup/ad_hoc.h"

#include "activate/launch.h"
#include "cleanup/removal.h"
#include "os/disk.h"
#include "util/date.h"

namespace envforge {

bool is_for_one_command(const Home& home, const std::string& name) {
  return name.starts_with("with-") && present(home.ad_hoc() / name);
}

Strings listed_names(const Home& home) {
  Strings names = Environment::names(home);
  std::erase_if(names, [&](const std::string& name) { return is_for_one_command(home, name); });
  return names;
}

Strings expired_environments(const Home& home, std::chrono::hours idle) {
  Strings names = names_in(home.ad_hoc());
  std::erase_if(names, [&](const std::string& name) {
    if (!manifest::is_valid_name(name)) return true;
    const Environment environment(home, name);
    const fs::path mark = activate::in_use_path(environment.path());
    if (FileLock::is_held(mark) || FileLock::is_held(environment.lock_path())) return true;
    const auto used =
        time_of_file(std::max(status_of(mark).modified, status_of(home.ad_hoc() / name).modified));
    if (is_for_one_command(home, name)) return used + idle > time_now();
    const std::optional<std::string> script = try_read_file(home.ad_hoc() / name / script_record);
    return (!script || present(*script)) && used + std::chrono::days(30) > time_now();
  });
  return names;
}

void remove_ad_hoc(const Home& home, const std::string& name, Reporter& reporter) {
  remove_environment(home, Environment(home, name), reporter);
  disk::remove(home.ad_hoc() / name);
}

}  // namespace envforge
