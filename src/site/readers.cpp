#include "site/readers.h"

namespace envforge::site {

bool is_yes(const std::string& value) {
  return has({"1", "true", "yes", "on", "y", "t"}, lower(trim(value)));
}

bool is_no(const std::string& value) {
  return has({"0", "false", "<false>", "no", "off", "n", "f"}, lower(trim(value)));
}

fs::path config_home(const Environ& env) {
  if (on_windows) return value_of(env, "APPDATA") + "/";
  const std::string given = value_of(env, "XDG_CONFIG_HOME");
  return given.empty() ? value_of(env, "HOME") + "/.config" : given;
}

fs::path system_path(const Environ& env, const std::string& path) {
  return value_of(env, "ENVFORGE_SYSROOT") + path;
}

std::vector<fs::path> config_folders(const Environ& env) {
  if (on_windows) return {value_of(env, "PROGRAMDATA") + "/"};
  const Strings given = words(value_of(env, "XDG_CONFIG_DIRS"), ":");
  if (given.empty()) return {system_path(env, "/etc/xdg")};
  return {given.begin(), given.end()};
}

}  // namespace envforge::site
