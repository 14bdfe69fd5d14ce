#include "sources/client_settings.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "fetch/url.h"
#include "os/conventions.h"
#include "util/yaml.h"

namespace envforge::sources {

using site::Kind;

Environ connection_variables(Environ env, const Locations& locations) {
  const site::Site& site = locations.site;
  std::erase_if(env, [](const auto& variable) {
    // A build script may read a variable of its own that starts in this way.
    return site::is_client_variable(variable.first) && !variable.first.starts_with("MAMBA_");
  });
  const auto set = [&](const Strings& names, const std::string& value) {
    for (const std::string& name : names) {
      env.erase(name);
      if (!value.empty()) env[name] = value;
    }
  };
  set({"all_proxy", "ALL_PROXY", "SSL_CERT_DIR"}, "");
  set({"http_proxy", "HTTP_PROXY"}, site.value(Kind::http_proxy));
  set({"https_proxy", "HTTPS_PROXY"}, site.value(Kind::https_proxy));
  set({"no_proxy", "NO_PROXY"}, locations.network.no_proxy);
  set({"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT"}, locations.network.ca_file);
  // git may have been given certificates in its own configuration, which this variable would replace.
  if (!site.value(Kind::certificates).empty() && !locations.network.ca_file.empty())
    env.emplace("GIT_SSL_CAINFO", locations.network.ca_file);
  set({"SSL_CLIENT_CERT", "PIP_CLIENT_CERT"}, site.value(Kind::client_certificate));
  set({"NETRC"}, site.value(Kind::netrc));
  set({"UV_INSECURE_HOST", "PIP_TRUSTED_HOST"}, join(locations.network.unverified_hosts, " "));
  set({"UV_KEYRING_PROVIDER", "PIP_KEYRING_PROVIDER"}, site.value(Kind::keyring));
  for (const site::Setting& setting : site.settings()) {
    if (setting.kind == Kind::variable) env[setting.name] = setting.value;
  }
  env["PIP_CONFIG_FILE"] = null_device;
  // Otherwise uv would trust only the authorities that are built into it.
  if (on_windows && locations.network.ca_file.empty()) env["UV_NATIVE_TLS"] = "1";
  return env;
}

Environ pip_index_variables(const site::Site& site) {
  Environ env{{"PIP_INDEX_URL", site.value(Kind::index)},
              {"PIP_EXTRA_INDEX_URL", join(site.values(Kind::extra_index), " ")},
              {"PIP_FIND_LINKS", join(site.values(Kind::links), " ")},
              {"PIP_NO_INDEX", site.value(Kind::no_index).empty() ? "" : "1"}};
  std::erase_if(env, [](const auto& variable) { return variable.second.empty(); });
  return env;
}

std::string uv_index_settings(const site::Site& site) {
  toml::array indexes;
  for (const std::string& url : site.values(Kind::extra_index)) indexes.push_back(toml::table{{"url", url}});
  const Strings links = site.values(Kind::links);
  const Strings main = links.empty() ? site.values(Kind::index) : links;
  // The last folder of links takes PyPI's place. uv's no-index would also turn off the manifest's own
  // indexes.
  for (const std::string& url : main)
    indexes.push_back(toml::table{
        {"url", url}, {"default", url == main.back()}, {"format", links.empty() ? "simple" : "flat"}});
  toml::table settings;
  if (indexes.size() > 1 || !site.value(Kind::extra_index).empty())
    settings.insert("index-strategy", "unsafe-first-match");
  if (!indexes.empty()) settings.insert("index", indexes);
  std::ostringstream text;
  text << settings << "\n";
  return text.str();
}

std::string conda_settings(const Locations& locations) {
  const site::Site& site = locations.site;
  const Strings addresses =
      locations.mirror.empty() ? site.channel_addresses("conda-forge") : Strings{locations.mirror};
  const auto is_unverified = [&](const std::string& url) { return locations.network.is_unverified(url); };
  std::string text;
  if (!site.value(Kind::unverified_channels).empty() ||
      (!addresses.empty() && std::ranges::all_of(addresses, is_unverified))) {
    text += "ssl_verify: false\n";
  } else if (!locations.network.ca_file.empty()) {
    text += fmt::format("ssl_verify: {}\n", yaml::quote(locations.network.ca_file));
  } else if (!on_windows && !locations.mirror.empty() && !fetch::is_url(locations.mirror)) {
    // On a system with no certificates, micromamba would refuse even a folder. This way it trusts no server.
    text += fmt::format("ssl_verify: {}\n", null_device);
  }
  if (!site.value(Kind::channel_alias).empty())
    text += fmt::format("channel_alias: {}\n", yaml::quote(site.value(Kind::channel_alias)));
  Strings proxies;
  StringMap channels;
  for (const site::Setting& setting : site.settings()) {
    if (setting.kind == Kind::conda_option)
      text += fmt::format("{}: {}\n", yaml::quote(setting.name), yaml::quote(setting.value));
    if (setting.kind == Kind::channel_proxy)
      proxies.push_back(yaml::quote(setting.name) + ": " + yaml::quote(setting.value));
    if (setting.kind == Kind::channel)
      channels[setting.name] = yaml::flow_list(site.channel_addresses(setting.name));
  }
  if (!proxies.empty()) text += fmt::format("proxy_servers: {{{}}}\n", join(proxies, ", "));
  if (!channels.empty()) text += "mirrored_channels:\n";
  for (const auto& [name, urls] : channels) text += fmt::format("  {}: {}\n", yaml::quote(name), urls);
  return text;
}

}  // namespace envforge::sources
