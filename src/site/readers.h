// Each client keeps its settings in its own places, and under its own names.
#pragma once

#include "os/network_settings.h"
#include "site/site.h"
#include "util/yaml.h"

namespace envforge::site {

enum class Scope { user, system };

/// Each list has the file that takes precedence first. The files need not exist.
std::vector<fs::path> uv_files(const Environ& env, Scope scope);
std::vector<fs::path> pip_files(const Environ& env, Scope scope);
std::vector<fs::path> conda_files(const Environ& env, Scope scope);

/// These throw if the text is not valid.
void read_uv_file(const std::string& text, const fs::path& file, const Environ& env, Found& found);
void read_pip_file(const std::string& text, const fs::path& file, const Environ& env, Found& found);
void read_conda_file(const std::string& text, const fs::path& file, const Environ& env, Found& found);

/// These take a key in lower case with `_` between its words, from a file or from a variable's name. They
/// return false for one that says neither where to connect nor how to authenticate.
bool add_uv_setting(const std::string& key, const std::string& value, const std::string& origin,
                    Found& found);
bool add_pip_setting(const std::string& key, const std::string& value, const std::string& origin,
                     Found& found);
bool add_conda_setting(const std::string& key, const yaml::Node& value, const std::string& origin,
                       Found& found);

/// Reads a yes or no as any of the clients spells it.
bool is_yes(const std::string& value);
bool is_no(const std::string& value);
/// XDG_CONFIG_HOME, or its default.
fs::path config_home(const Environ& env);
/// A path of the system, which ENVFORGE_SYSROOT moves.
fs::path system_path(const Environ& env, const std::string& path);
/// The folders of XDG_CONFIG_DIRS, or its default.
std::vector<fs::path> config_folders(const Environ& env);

/// Adds the proxy of Windows's own settings, unless `found` has one already.
void add_system_proxy(const SystemProxy& proxy, Found& found);

}  // namespace envforge::site
