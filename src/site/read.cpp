// Reads the variables and then the files, in the order in which they take precedence.

#include "os/conventions.h"
#include "site/readers.h"
#include "util/encoding.h"
#include "util/url.h"

namespace envforge::site {

namespace {

void read_common_variables(const Environ& env, Found& found) {
  const auto add = [&](Kind kind, const Strings& names) {
    for (const std::string& name : names) found.settings.push_back({kind, value_of(env, name), name});
  };
  add(Kind::https_proxy, {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"});
  add(Kind::http_proxy, {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"});
  add(Kind::no_proxy, {"no_proxy", "NO_PROXY"});
  add(Kind::certificates, {"CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"});
  for (const std::string& folder : folders_in(env, "SSL_CERT_DIR"))
    found.settings.push_back({Kind::certificates, folder, "SSL_CERT_DIR"});
  add(Kind::client_certificate, {"SSL_CLIENT_CERT"});
  add(Kind::netrc, {"NETRC"});
}

/// These say where a client or its files are, or which environment is active. Nobody would miss them.
bool is_bookkeeping(const std::string& name) {
  return starts_with_any(
             name, {"CONDA_PREFIX", "CONDA_STACKED_", "CONDA_BACKUP_", "CONDA_ENV_SHLVL_", "UV_RUN_"}) ||
         name.ends_with("_EXE") || name.ends_with("_CONFIG_FILE") ||
         has({"CONDA_DEFAULT_ENV", "CONDA_SHLVL", "CONDA_PROMPT_MODIFIER", "CONDA_ROOT", "MAMBA_ROOT_PREFIX",
              "UV_NO_CONFIG", "UV_NO_SYSTEM_CONFIG"},
             name);
}

void read_client_variables(const Environ& env, Found& found) {
  for (const std::string prefix : {"UV_", "PIP_", "MAMBA_", "CONDA_"}) {
    for (const auto& [name, value] : env) {
      if (!name.starts_with(prefix) || value.empty() || is_bookkeeping(name)) continue;
      const std::string key = lower(name.substr(prefix.size()));
      bool is_used = false;
      if (prefix == "UV_") {
        is_used = add_uv_setting(key, value, name, found);
      } else if (prefix == "PIP_") {
        is_used = add_pip_setting(key, value, name, found);
      } else {
        is_used = add_conda_setting(
            key, {yaml::Node::Kind::text, key, value, {}, 1, std::make_shared<const std::string>(name)}, name,
            found);
      }
      if (!is_used) found.ignored.push_back({name, "the environment"});
    }
  }
}

void read_files(const Environ& env, Scope scope, Strings& seen, Found& found) {
  for (const auto& [list, read] : {std::pair{&uv_files, &read_uv_file},
                                   {&pip_files, &read_pip_file},
                                   {&conda_files, &read_conda_file}}) {
    for (const fs::path& file : list(env, scope)) {
      if (!is_file(file) || has(seen, file.string())) continue;
      seen.push_back(file);
      // The clients pass over another user's file in the same way.
      const std::optional<std::string> bytes = try_read_file(file);
      if (!bytes) continue;
      try {
        read(decode_foreign_text(*bytes, file.string()), file, env, found);
      } catch (const Error& error) {
        found.unreadable.push_back(redact(error.what()));
      }
    }
  }
}

/// uv keeps the credentials of a named index in variables. In the URL they serve pip and envforge too.
std::string with_credentials(const Setting& index, const Environ& env) {
  std::string variable = "UV_INDEX_";
  for (const char c : index.name)
    variable += is_letter(c) || is_digit(c) ? static_cast<char>(std::toupper(c)) : '_';
  const std::string user = value_of(env, variable + "_USERNAME");
  const std::string password = value_of(env, variable + "_PASSWORD");
  std::optional<Url> url = Url::parse(index.value);
  if (index.name.empty() || password.empty() || !url) return index.value;
  url->credentials = percent_encode(user) + ":" + percent_encode(password) + "@";
  return url->text();
}

/// Gives each value the one form that every client takes.
void normalise(Setting& setting, const Environ& env) {
  std::string& value = setting.value;
  switch (setting.kind) {
    case Kind::http_proxy:
    case Kind::https_proxy:
    case Kind::channel_proxy:
      if (!has_scheme(value)) value = "http://" + value;
      return;
    case Kind::certificates:
    case Kind::client_certificate:
    case Kind::netrc:
      value = absolute_path(value.starts_with("~/") ? user_folder(env) + value.substr(1) : value);
      return;
    case Kind::index:
    case Kind::extra_index:
    case Kind::links:
    case Kind::channel:
    case Kind::channel_alias:
      if (value.starts_with("~/")) value = user_folder(env) + value.substr(1);
      value = has_scheme(value) ? with_credentials(setting, env) : as_url(absolute_path(value).string());
      return;
    default: return;
  }
}

}  // namespace

Site Site::read(const Environ& env) {
  Found found;
  read_common_variables(env, found);
  read_client_variables(env, found);
  Strings seen;
  for (const Scope scope : {Scope::user, Scope::system}) read_files(env, scope, seen, found);
  std::erase_if(found.settings, [](const Setting& setting) { return setting.value.empty(); });
  add_system_proxy(system_proxy(), found);
  for (Setting& setting : found.settings) normalise(setting, env);
  return Site(std::move(found));
}

bool is_client_variable(const std::string& name) {
  return starts_with_any(name, {"UV_", "PIP_", "CONDA_", "MAMBA_"}) || name == "CONDARC" || name == "MAMBARC";
}

}  // namespace envforge::site
