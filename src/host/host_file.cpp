#include "host/host_file.h"

#include <fmt/format.h>

namespace envforge::host {
namespace {

constexpr unsigned host_format = 1;

Gpu parse_gpu(const yaml::Node& node, const GpuCatalog& catalog) {
  const bool spelled_out = node.kind == yaml::Node::Kind::map;
  if (spelled_out) node.allow_keys({"name", "capability"});
  const std::string& text = spelled_out ? node.required("capability").text() : node.text();
  auto gpu = catalog.find(text);
  if (!gpu) throw node.error(fmt::format("unknown GPU `{}`", text), catalog.hint(text));
  if (spelled_out) gpu->name = node["name"].text();
  return *gpu;
}

}  // namespace

Host parse_host(std::string_view bytes, const fs::path& file, const GpuCatalog& catalog) {
  return read_host(yaml::parse(bytes, file), file, catalog);
}

Host read_host(const yaml::Node& root, const fs::path& file, const GpuCatalog& catalog) {
  if (root.empty())
    throw root.error("the host file is empty", "run `envforge probe` on that machine to write one");
  if (!root["format"].empty()) require_format(root["format"].number(), host_format, file.string());
  root.allow_keys({"format", "name", "os", "arch", "driver", "glibc", "gpus",
                   "findings"});  // the last is in `probe --json`
  Host host;
  host.name = root["name"].empty() ? file.stem().string() : root["name"].text();
  const std::string os = lower(trim(root["os"].text()));
  if (!os.empty() && !set_system(host, os))
    throw root["os"].error(fmt::format("unknown system `{}`", os), std::string("write ") + system_names);
  if (const yaml::Node& arch = root["arch"]; !arch.empty()) {
    const auto processor = Platform::parse_processor(trim(arch.text()));
    if (!processor)
      throw arch.error(fmt::format("unknown processor `{}`", arch.text()),
                       "write " + Platform::processor_names());
    host.platform.processor = *processor;
  }
  if (lower(root["driver"].text()) != "none") host.driver = root["driver"].version();
  if (!root["glibc"].empty() && !host.platform.is_windows())
    host.platform.glibc = root["glibc"].version().first(2);
  for (const yaml::Node& gpu : root["gpus"].items()) host.gpus.push_back(parse_gpu(gpu, catalog));
  if (root["arch"].empty() && catalog.implies_arm(host)) host.platform.processor = Platform::arm;
  if (host.platform.is_windows() && host.platform != Platform::windows())
    throw root["os"].error(no_windows_on_arm, "correct `os` or `arch`");
  return host;
}

std::string format_host(const Host& host, const GpuCatalog& catalog) {
  Strings gpus;
  for (const Gpu& gpu : host.gpus) {
    const std::string capability = yaml::quote(capability_text(gpu.capability));
    const auto known = catalog.find(gpu.name);
    if (gpu.name.empty()) {
      gpus.push_back(capability);
    } else if (known && known->capability == gpu.capability) {
      gpus.push_back(yaml::quote(gpu.name));
    } else {
      gpus.push_back(fmt::format("{{name: {}, capability: {}}}", yaml::quote(gpu.name), capability));
    }
  }
  return fmt::format(
      "format: {}\nname: {}\nos: {}\narch: {}\ndriver: {}\n{}gpus: [{}]\n", host_format,
      yaml::quote(host.name), system_name(host), host.platform.processor_name(),
      host.driver.empty() ? "none" : yaml::quote(host.driver.text()),
      host.platform.is_windows() ? "" : "glibc: " + yaml::quote(host.platform.glibc.text()) + "\n",
      join(gpus, ", "));
}

}  // namespace envforge::host
