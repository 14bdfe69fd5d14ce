#include "site/readers.h"
#include "util/toml_file.h"
#include "util/url.h"

namespace envforge::site {

namespace {

/// A relative path in a file starts at that file's folder.
std::string from_folder_of(const fs::path& file, const std::string& address) {
  return has_scheme(address) || address.starts_with('~') ? address : (file.parent_path() / address).string();
}

void add_uv_indexes(const yaml::Node& indexes, const fs::path& file, Found& found) {
  for (const yaml::Node& index : indexes.items()) {
    const std::string address = from_folder_of(file, index.required("url").text());
    const bool is_default = is_yes(index["default"].text());
    if (is_yes(index["explicit"].text())) {
      // uv uses such an index only for the packages that a project assigns to it.
      found.ignored.push_back({"the explicit index " + index["name"].text(), file});
    } else if (index["format"].text() == "flat") {
      found.settings.push_back({Kind::links, address, file});
      if (is_default) found.settings.push_back({Kind::no_index, "yes", file});
    } else {
      found.settings.push_back(
          {is_default ? Kind::index : Kind::extra_index, address, file, index["name"].text()});
    }
  }
}

void add_uv_table(const yaml::Node& table, const fs::path& file, Found& found) {
  if (table.empty()) return;
  for (const yaml::Node& node : table.entries()) {
    const std::string key = replace_all(node.key, "-", "_");
    if (key == "pip") continue;
    if (key == "index") {
      add_uv_indexes(node, file, found);
      continue;
    }
    const bool is_address = has({"index_url", "extra_index_url", "find_links"}, key);
    bool is_used = node.kind == yaml::Node::Kind::list && node.children.empty();
    for (const yaml::Node& item :
         node.kind == yaml::Node::Kind::map ? decltype(node.items())() : node.items()) {
      if (item.kind == yaml::Node::Kind::text)
        is_used =
            add_uv_setting(key, is_address ? from_folder_of(file, item.value) : item.value, file, found);
    }
    if (!is_used) found.ignored.push_back({node.key, file});
  }
}

}  // namespace

std::vector<fs::path> uv_files(const Environ& env, Scope scope) {
  const std::string named = value_of(env, "UV_CONFIG_FILE");
  if (!named.empty()) return scope == Scope::user ? std::vector<fs::path>{named} : std::vector<fs::path>();
  if (is_yes(value_of(env, "UV_NO_CONFIG"))) return {};
  if (scope == Scope::user) return {config_home(env) / "uv/uv.toml"};
  if (is_yes(value_of(env, "UV_NO_SYSTEM_CONFIG"))) return {};
  // uv reads only the first of the system's files that exists.
  for (const fs::path& folder : config_folders(env)) {
    if (is_file(folder / "uv/uv.toml")) return {folder / "uv/uv.toml"};
  }
  if (on_windows) return {};
  return {system_path(env, "/etc/uv/uv.toml")};
}

bool add_uv_setting(const std::string& key, const std::string& value, const std::string& origin,
                    Found& found) {
  const bool is_variable = origin.starts_with("UV_");
  const auto add = [&](Kind kind, const char* separators) {
    for (const std::string& each : is_variable ? words(value, separators) : Strings{value}) {
      // A variable may give an index as NAME=URL.
      const std::string name = each.substr(0, each.find('='));
      const bool is_named = name != each && made_of(name, "-_.");
      found.settings.push_back(
          {kind, is_named ? each.substr(name.size() + 1) : each, origin, is_named ? name : ""});
    }
    return true;
  };
  if (key == "default_index" || key == "index_url") return add(Kind::index, "\n");
  if (key == "index" || key == "extra_index_url") return add(Kind::extra_index, " \n");
  if (key == "find_links") return add(Kind::links, ",");
  if (key == "no_index") return !is_yes(value) || add(Kind::no_index, "");
  if (key == "http_proxy") return add(Kind::http_proxy, "");
  if (key == "https_proxy") return add(Kind::https_proxy, "");
  if (key == "no_proxy") return add(Kind::no_proxy, "");
  if (key == "allow_insecure_host" || key == "insecure_host" || key == "trusted_host")
    return add(Kind::unverified_host, " ");
  if (key == "keyring_provider") return value != "subprocess" || add(Kind::keyring, "");
  // The system's certificates always apply.
  if (key == "native_tls" || key == "system_certs") return true;
  const bool is_credential =
      key.starts_with("index_") && (key.ends_with("_username") || key.ends_with("_password"));
  if (!is_variable || !(is_credential || key.ends_with("_endpoint_url") ||
                        starts_with_any(key, {"http_", "concurrent_", "credentials_", "github_", "no_github_",
                                              "request_timeout", "lock_timeout"})))
    return false;
  found.settings.push_back({Kind::variable, value, origin, origin});
  return true;
}

void read_uv_file(const std::string& text, const fs::path& file, const Environ& /*env*/, Found& found) {
  const yaml::Node root = parse_toml(text, file);
  // envforge runs `uv pip`, for which this table takes precedence.
  Found of_pip;
  add_uv_table(root["pip"], file, of_pip);
  found.settings.insert(found.settings.end(), of_pip.settings.begin(), of_pip.settings.end());
  for (const Ignored& each : of_pip.ignored) found.ignored.push_back({"pip." + each.name, file});
  add_uv_table(root, file, found);
}

}  // namespace envforge::site
