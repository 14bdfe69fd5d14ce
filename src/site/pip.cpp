#include <fmt/format.h>

#include "os/conventions.h"
#include "site/readers.h"
#include "util/ini.h"

namespace envforge::site {

std::vector<fs::path> pip_files(const Environ& env, Scope scope) {
  const std::string named = value_of(env, "PIP_CONFIG_FILE");
  if (lower(named) == null_device) return {};
  if (scope == Scope::user) {
    if (!named.empty() && is_file(named)) return {named};
    if (on_windows) return {config_home(env) / "pip/pip.ini", user_folder(env) + "/pip/pip.ini"};
    return {config_home(env) / "pip/pip.conf", value_of(env, "HOME") + "/.pip/pip.conf"};
  }
  if (on_windows) return {config_folders(env).at(0) / "pip/pip.ini"};
  std::vector<fs::path> files{system_path(env, "/etc/pip.conf")};
  for (const fs::path& folder : config_folders(env)) files.push_back(folder / "pip/pip.conf");
  return files;
}

bool add_pip_setting(const std::string& key, const std::string& value, const std::string& origin,
                     Found& found) {
  const auto add = [&](Kind kind, const Strings& values) {
    for (const std::string& each : values) found.settings.push_back({kind, each, origin});
    return true;
  };
  if (key == "index_url" || key == "pypi_url") return add(Kind::index, {value});
  if (key == "extra_index_url") return add(Kind::extra_index, words(value));
  if (key == "find_links") return add(Kind::links, words(value));
  if (key == "no_index") return add(Kind::no_index, is_yes(value) ? Strings{"yes"} : Strings());
  if (key == "proxy") return add(Kind::https_proxy, {value}) && add(Kind::http_proxy, {value});
  if (key == "cert") return add(Kind::certificates, {value});
  if (key == "client_cert") return add(Kind::client_certificate, {value});
  if (key == "trusted_host") return add(Kind::unverified_host, words(value));
  if (key == "keyring_provider") return value == "subprocess" && add(Kind::keyring, {value});
  if (!has({"timeout", "default_timeout", "retries"}, key)) return false;
  found.settings.push_back(
      {Kind::variable, value, origin, key == "retries" ? "PIP_RETRIES" : "PIP_DEFAULT_TIMEOUT"});
  return true;
}

void read_pip_file(const std::string& text, const fs::path& file, const Environ& /*env*/, Found& found) {
  auto sections = parse_ini(text);
  // A command's own section takes precedence, and envforge does the work of these two commands.
  StringMap keys = sections["install"];
  keys.merge(sections["download"]);
  keys.merge(sections["global"]);
  for (const auto& [written, value] : keys) {
    // pip also takes a key with its dashes in front.
    const std::string key = written.starts_with("__") ? written.substr(2) : written;
    const std::string_view text_of_value = trim(value);
    const bool is_address = has({"index_url", "extra_index_url", "proxy"}, key);
    if (is_address && !text_of_value.empty() &&
        (!made_of(text_of_value.substr(0, 1), "/\\.~[") || contains(value, " #") || contains(value, " ;")))
      throw bad_input(fmt::format("{}: `{}` has quotes, a comment or an unusual space in its value, which "
                                  "pip takes for a part of the address",
                                  file.string(), replace_all(key, "_", "-")),
                      "");
    if (!add_pip_setting(key, std::string(text_of_value), file, found))
      found.ignored.push_back({replace_all(key, "_", "-"), file});
  }
}

}  // namespace envforge::site
