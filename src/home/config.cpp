#include "home/config.h"

#include <fmt/format.h>

#include "os/conventions.h"
#include "os/system.h"
#include "util/url.h"
#include "util/yaml.h"

namespace envforge {
namespace {

constexpr unsigned config_format = 1;

std::string read_setting(const fs::path& file, const std::string& name, const Environ& env) {
  const yaml::Node root = yaml::parse(read_input(file, "config file"), file);
  if (root.empty()) return {};
  if (!root["format"].empty()) require_format(root["format"].number(), config_format, file.string());
  Strings keys = setting_names();
  keys.emplace_back("format");
  root.allow_keys(keys);
  std::string value(trim(root[name].text()));
  if (name == "keep_generations") return value;
  // The system's file speaks for every user.
  value = replace_all(value, "${user}", contains(value, "${user}") ? login_name() : "");
  if (value.starts_with("~/")) return user_folder(env) + value.substr(1);
  if (value.empty() || value == "none" || fs::path(value).is_absolute() ||
      (name == "mirror" && has_scheme(value)))
    return value;
  throw root[name].error(
      fmt::format("`{}` is not a full path", redact(value)),
      on_windows ? "start it with a drive, as in D:/, or with ~/" : "start it with / or ~/");
}

}  // namespace

Strings setting_names() {
  return {"home", "mirror", "shared_store", "hosts", "keep_generations"};
}

std::vector<fs::path> config_files(const Environ& env) {
  std::vector<fs::path> files;
  if (on_windows) {
    for (const char* folder : {"APPDATA", "PROGRAMDATA"}) {
      if (env.contains(folder)) files.push_back(fs::path(env.at(folder)) / "envforge/config.yaml");
    }
    return files;
  }
  if (const std::string config = value_of(env, "XDG_CONFIG_HOME"); !config.empty()) {
    files.push_back(fs::path(config) / "envforge/config.yaml");
  } else if (const std::string home = value_of(env, "HOME"); !home.empty()) {
    files.push_back(fs::path(home) / ".config/envforge/config.yaml");
  }
  files.emplace_back(value_of(env, "ENVFORGE_SYSROOT") + "/etc/envforge/config.yaml");
  return files;
}

std::optional<unsigned> generations_to_keep(const Environ& env) {
  const auto [value, origin] = find_setting(env, "keep_generations");
  if (value == "all") return std::nullopt;
  const std::optional<std::uint64_t> number = value.empty() ? 3 : parse_number(value);
  if (!number || *number > 1'000'000)
    throw bad_input(fmt::format("`keep_generations` is `{}` in {}", value, origin),
                    "give a number, or `all`");
  return static_cast<unsigned>(*number);
}

Setting find_setting(const Environ& env, const std::string& name) {
  const std::string variable = "ENVFORGE_" + upper(name);
  if (const std::string value = value_of(env, variable); !value.empty()) return {value, variable};
  for (const fs::path& file : config_files(env)) {
    if (!may_list(file.parent_path()) || !present(file)) continue;
    if (const std::string value = read_setting(file, name, env); !value.empty()) return {value, file};
  }
  return {};
}

}  // namespace envforge
