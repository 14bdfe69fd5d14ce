#include "clients/client_settings.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "os/conventions.h"
#include "util/yaml.h"

namespace envforge {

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

namespace {

/// The places of `order`, and then those of the site. `has_main` is set if the last one takes PyPI's place.
std::vector<SearchOrder::Place> all_places(const SearchOrder& order, const site::Site& site, bool& has_main) {
  std::vector<SearchOrder::Place> places = order.places;
  has_main = !order.includes_site;
  if (!order.includes_site) return places;
  for (const std::string& url : site.values(Kind::extra_index)) places.push_back({url});
  const Strings links = site.values(Kind::links);
  for (const std::string& url : links.empty() ? site.values(Kind::index) : links) {
    places.push_back({url, !links.empty()});
    has_main = true;
  }
  return places;
}

}  // namespace

Environ pip_index_variables(const SearchOrder& order, const site::Site& site) {
  bool has_main = false;
  Strings indexes;
  Strings links;
  for (const SearchOrder::Place& place : all_places(order, site, has_main))
    (place.is_flat ? links : indexes).push_back(place.url);
  Environ env{{"PIP_FIND_LINKS", join(links, " ")}, {"PIP_NO_INDEX", has_main && indexes.empty() ? "1" : ""}};
  if (has_main && !indexes.empty()) {
    env["PIP_INDEX_URL"] = indexes.back();
    indexes.pop_back();
  }
  env["PIP_EXTRA_INDEX_URL"] = join(indexes, " ");
  std::erase_if(env, [](const auto& variable) { return variable.second.empty(); });
  return env;
}

std::string uv_index_settings(const SearchOrder& order, const site::Site& site) {
  bool has_main = false;
  const std::vector<SearchOrder::Place> places = all_places(order, site, has_main);
  toml::array indexes;
  for (const std::string& url : order.servers)
    indexes.push_back(
        toml::table{{"name", fmt::format("server{}", indexes.size())}, {"url", url}, {"explicit", true}});
  for (const SearchOrder::Place& place : places)
    indexes.push_back(toml::table{{"url", place.url},
                                  {"default", has_main && &place == &places.back()},
                                  {"format", place.is_flat ? "flat" : "simple"}});
  toml::table settings;
  // Several folders in the place of PyPI are one collection, and may each have some versions of a package.
  const bool has_only_links = order.places.empty() && places.size() == site.values(Kind::links).size();
  if (!order.strategy.empty() || (has_only_links && places.size() > 1))
    settings.insert("index-strategy", order.strategy.empty() ? "unsafe-first-match" : order.strategy);
  if (has_main && places.empty()) settings.insert("no-index", true);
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

}  // namespace envforge
