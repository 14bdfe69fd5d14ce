#include <re2/re2.h>

#include "os/conventions.h"
#include "site/readers.h"
#include "util/url.h"

namespace envforge::site {

namespace {

/// Adds the files that conda and mamba look for in one of their folders.
void add_rc_files(const fs::path& folder, const std::string& name, std::vector<fs::path>& files) {
  Strings parts = may_list(folder / (name + ".d")) ? names_in(folder / (name + ".d")) : Strings();
  std::ranges::reverse(parts);
  for (const std::string& part : parts) {
    if (part.ends_with(".yaml") || part.ends_with(".yml")) files.push_back(folder / (name + ".d") / part);
  }
  files.insert(files.end(), {folder / name, folder / ("." + name)});
}

/// conda and mamba fill in $NAME and ${NAME}, so that a token need not stand in the file.
void expand_variables(yaml::Node& node, const Environ& env, const RE2& reference) {
  for (yaml::Node& child : node.children) expand_variables(child, env, reference);
  std::string expanded;
  re2::StringPiece rest(node.value);
  for (std::string before, whole; RE2::Consume(&rest, reference, &before, &whole);) {
    const std::string name = words(whole, "${}").at(0);
    expanded += before + (env.contains(name) ? env.at(name) : whole);
  }
  node.value = expanded + std::string(rest);
}

std::string without_final_slash(const std::string& url) {
  return url.substr(0, url.find_last_not_of('/') + 1);
}

void add_conda_proxies(const yaml::Node& proxies, const std::string& origin, Found& found) {
  for (const yaml::Node& proxy : proxies.entries()) {
    if (has_scheme(proxy.key))
      found.settings.push_back({Kind::channel_proxy, proxy.text(), origin, proxy.key});
  }
  for (const auto& [kind, scheme] : {std::pair{Kind::https_proxy, "https"}, {Kind::http_proxy, "http"}})
    found.settings.push_back({kind, proxies[proxies[scheme].empty() ? "all" : scheme].text(), origin});
}

}  // namespace

std::vector<fs::path> conda_files(const Environ& env, Scope scope) {
  std::vector<fs::path> files;
  const fs::path home = user_folder(env) + "/";
  const auto add_installation = [&](const fs::path& folder) {
    if (folder.empty()) return;
    files.push_back(folder / ".mambarc");
    add_rc_files(folder, "condarc", files);
  };
  if (scope == Scope::user) {
    files = {value_of(env, "MAMBARC"), value_of(env, "CONDARC"), home / ".mambarc"};
    add_rc_files(home / ".mamba", "mambarc", files);
    add_rc_files(config_home(env) / "mamba", "mambarc", files);
    add_installation(value_of(env, "CONDA_PREFIX"));
    files.push_back(home / ".condarc");
    add_rc_files(home / ".conda", "condarc", files);
    add_rc_files(config_home(env) / "conda", "condarc", files);
    return files;
  }
  // An administrator's installation keeps the site's mirror in its own folder.
  for (const char* name : {"MAMBA_ROOT_PREFIX", "CONDA_ROOT"}) add_installation(value_of(env, name));
  add_installation(fs::path(value_of(env, "CONDA_EXE")).parent_path().parent_path());
  if (value_of(env, "MAMBA_ROOT_PREFIX").empty()) {
    for (const char* folder : {"micromamba", ".local/share/mamba"}) add_installation(home / folder);
  }
  if (on_windows) {
    add_installation(config_folders(env).at(0) / "conda");
    return files;
  }
  for (const char* folder : {"/var/lib/conda", "/etc/conda"}) add_installation(system_path(env, folder));
  return files;
}

bool add_conda_setting(const std::string& key, const yaml::Node& value, const std::string& origin,
                       Found& found) {
  const auto add = [&](Kind kind, const std::string& text, const std::string& name = {}) {
    found.settings.push_back({kind, text, origin, name});
    return true;
  };
  if (value.empty()) return true;
  if (key == "channel_alias") return add(Kind::channel_alias, without_final_slash(value.text()));
  if (key == "cacert_path") return add(Kind::certificates, value.text());
  if (key == "client_ssl_cert" || key == "client_cert") return add(Kind::client_certificate, value.text());
  if (key.starts_with("remote_") || key == "ssl_no_revoke" || key == "download_threads")
    return add(Kind::conda_option, value.text(), key);
  if (key == "ssl_verify" || key == "verify_ssl") {
    if (is_no(value.text())) return add(Kind::unverified_channels, "all");
    return is_yes(value.text()) || has({"truststore", "<system>", "<true>"}, value.text()) ||
           add(Kind::certificates, value.text());
  }
  if (key == "channels" || key == "default_channels") {
    // The list itself would change a lock. But sites name their copy of a channel there, by a URL that ends
    // in its name.
    bool is_used = false;
    for (const std::string& item : value.texts()) {
      for (const std::string& written : words(item, ", ")) {
        const std::string url = without_final_slash(written);
        if (has_scheme(url) && url.ends_with("/conda-forge"))
          is_used = add(Kind::channel, url, "conda-forge");
      }
    }
    return is_used;
  }
  if (value.kind != yaml::Node::Kind::map) return false;
  if (key == "proxy_servers") {
    add_conda_proxies(value, origin, found);
    return true;
  }
  if (!has({"custom_channels", "mirrored_channels", "custom_multichannels"}, key)) return false;
  for (const yaml::Node& channel : value.entries()) {
    // The members of any other multichannel are different channels, and not copies of one.
    if (key == "custom_multichannels" && channel.key != "conda-forge") continue;
    for (const std::string& url : channel.texts()) {
      if (has_scheme(url) || fs::path(url).is_absolute())
        add(Kind::channel, without_final_slash(url) + (key == "custom_channels" ? "/" + channel.key : ""),
            channel.key);
    }
  }
  return true;
}

void read_conda_file(const std::string& text, const fs::path& file, const Environ& env, Found& found) {
  yaml::Node root = yaml::parse(text, file);
  if (root.empty()) return;
  expand_variables(root, env, RE2(R"((?s)(.*?)(\$\{\w+\}|\$\w+))"));
  for (const yaml::Node& node : root.entries()) {
    if (!add_conda_setting(node.key, node, file, found)) found.ignored.push_back({node.key, file});
  }
}

}  // namespace envforge::site
