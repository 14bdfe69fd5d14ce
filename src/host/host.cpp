#include "host/host.h"

#include <fmt/format.h>

#include <map>

#include "util/text.h"

namespace envforge::host {

std::string Gpu::label() const {
  const std::string number = "compute capability " + capability_text(capability);
  return name.empty() ? number : fmt::format("{} ({})", name, number);
}

std::string Host::label() const {
  return name == described_name ? "the described machine" : name;
}

std::string Host::summary() const {
  Strings parts{driver.empty() ? "no driver"
                               : fmt::format("{}driver {}", wsl2 ? "WSL2 " : "", driver.text())};
  std::map<std::string, int> counts;
  for (const Gpu& gpu : gpus) ++counts[gpu.name.empty() ? gpu.label() : gpu.name];
  for (const auto& [model, count] : counts)
    parts.push_back(count > 1 ? fmt::format("{} x {}", count, model) : model);
  if (gpus.empty()) parts.emplace_back("no GPU");
  if (!platform.is_same_kind(Platform())) parts.push_back(platform.name());
  return join(parts, ", ");
}

bool set_system(Host& host, std::string_view name) {
  const std::string system = lower(trim(name));
  const bool is_windows = system == "windows" || system == "win";
  if (!is_windows && !has({"linux", "wsl2", "wsl"}, system)) return false;
  host.wsl2 = system.starts_with("wsl");
  if (is_windows != host.platform.is_windows()) host.platform = is_windows ? Platform::windows() : Platform();
  return true;
}

std::string system_name(const Host& host) {
  if (host.platform.is_windows()) return "windows";
  return host.wsl2 ? "wsl2" : "linux";
}

std::set<Capability> Host::capabilities() const {
  std::set<Capability> all;
  for (const Gpu& gpu : gpus) all.insert(gpu.capability);
  return all;
}

std::string Host::kind() const {
  std::string text = (wsl2 ? "wsl2 " : "linux ") + driver.text();
  for (const Capability capability : capabilities()) text += " " + std::to_string(capability);
  if (!platform.is_same_kind(Platform())) text += " " + platform.name();
  return text;
}

}  // namespace envforge::host
