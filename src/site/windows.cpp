#include <fmt/format.h>

#include "site/readers.h"

namespace envforge::site {
namespace {

/// Windows writes *.lab.example and 10.1.*, where the clients want .lab.example and 10.1.0.0/16.
std::string as_no_proxy(const std::string& pattern) {
  if (pattern.starts_with("*.")) return pattern.substr(1);
  Strings numbers = words(pattern, ".*");
  const std::size_t bits = 8 * numbers.size();
  if (!pattern.ends_with(".*") || bits > 24 || !parse_number(join(numbers, ""))) return pattern;
  numbers.resize(4, "0");
  return fmt::format("{}/{}", join(numbers, "."), bits);
}

}  // namespace

void add_system_proxy(const SystemProxy& proxy, Found& found) {
  const std::string origin = "Windows's proxy settings";
  const auto is_proxy = [](const Setting& setting) {
    return setting.kind == Kind::https_proxy || setting.kind == Kind::http_proxy;
  };
  if (std::ranges::any_of(found.settings, is_proxy)) return;
  // Neither client can run one.
  if (!proxy.script.empty())
    found.ignored.push_back(
        {"the set-up script " + redact(proxy.script) + " (set HTTPS_PROXY in its place)", origin});
  for (const std::string& item : words(proxy.servers, "; ")) {
    const std::string scheme = contains(item, "=") ? lower(item.substr(0, item.find('='))) : "";
    const std::string server = item.substr(item.find('=') + 1);
    if (scheme.empty() || scheme == "https") found.settings.push_back({Kind::https_proxy, server, origin});
    if (scheme.empty() || scheme == "http") found.settings.push_back({Kind::http_proxy, server, origin});
  }
  if (std::ranges::none_of(found.settings, is_proxy)) return;
  Strings direct = contains(proxy.bypass, "<-loopback>") ? Strings() : Strings{"localhost", "127.0.0.1"};
  for (const std::string& pattern : words(proxy.bypass, "; ")) {
    if (!pattern.starts_with('<')) direct.push_back(as_no_proxy(pattern));
  }
  if (!direct.empty()) found.settings.push_back({Kind::no_proxy, join(direct, ","), origin});
}

}  // namespace envforge::site
