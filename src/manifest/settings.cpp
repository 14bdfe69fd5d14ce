#include "manifest/settings.h"

#include <fmt/format.h>

#include "model/hash_text.h"

namespace envforge::manifest {
namespace {

std::string device_list(const yaml::Node& node) {
  Strings devices;
  for (const std::string& item : words(join(node.texts(), ","), ", ")) {
    if (lower(item) == "none") return {};
    if (!parse_number(item) &&
        !((item.starts_with("GPU-") || item.starts_with("MIG-")) && made_of(item, "-/")))
      throw node.error(fmt::format("`{}` names no GPU", item),
                       "write numbers or UUIDs from `nvidia-smi -L`, as in [0, 1], or none");
    devices.push_back(item);
  }
  return join(devices, ",");
}

std::uint64_t cache_bytes(const yaml::Node& node) {
  const std::string text = replace_all(replace_all(lower(node.text()), "\u00a0", ""), " ", "");
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = text.substr(digits);
  const unsigned shift = has({"g", "gb", "gib"}, unit) ? 30 : (has({"m", "mb", "mib"}, unit) ? 20 : 0);
  const auto number = parse_number(text.substr(0, digits));
  if (!number || (shift == 0 && !unit.empty()) || *number > (std::uint64_t{1} << 32U) >> shift ||
      *number << shift < 1U << 20U)
    throw node.error(fmt::format("`{}` is not a size for the JIT cache", node.text()),
                     "write one from 1 MiB to 4 GiB, as in `512 MiB`");
  return *number << shift;
}

}  // namespace

void add_settings(const yaml::Node& settings, const Libraries& libraries, Request& request) {
  if (settings.empty()) return;
  settings.allow_keys({"memory_growth", "async_allocator", "visible_devices", "jit_cache"});
  for (const Library& library : libraries.all()) {
    // The variables are part of the manifest's digest. With no framework, a library that is added to the
    // tables later must not add any, or the lock would go out of date.
    if (request.framework.empty() ? !hashed::knows_library(library.id) : !request.has_framework(library.id))
      continue;
    const auto add = [&](const StringMap& variables) {
      request.env.insert(variables.begin(), variables.end());
    };
    if (const yaml::Node& growth = settings["memory_growth"]; !growth.empty())
      add(growth.flag() ? library.variables.memory_growth : library.variables.no_memory_growth);
    if (settings["async_allocator"].flag()) add(library.variables.async_allocator);
  }
  if (!settings["visible_devices"].empty())
    request.env.emplace("CUDA_VISIBLE_DEVICES", device_list(settings["visible_devices"]));
  if (!settings["jit_cache"].empty())
    request.env.emplace("CUDA_CACHE_MAXSIZE", std::to_string(cache_bytes(settings["jit_cache"])));
}

}  // namespace envforge::manifest
