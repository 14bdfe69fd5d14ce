#include "manifest/settings.h"

#include <fmt/format.h>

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

void add_settings(const yaml::Node& settings, Request& request) {
  if (settings.empty()) return;
  settings.allow_keys({"memory_growth", "async_allocator", "visible_devices", "jit_cache"});
  const auto set = [&](std::string_view framework, const char* name, const std::string& value) {
    if (framework.empty() || request.framework.empty() || request.framework == framework)
      request.env.emplace(name, value);
  };
  // PyTorch always takes memory as it needs it.
  if (const yaml::Node& growth = settings["memory_growth"]; !growth.empty()) {
    set("tensorflow", "TF_FORCE_GPU_ALLOW_GROWTH", growth.flag() ? "true" : "false");
    set("jax", "XLA_PYTHON_CLIENT_PREALLOCATE", growth.flag() ? "false" : "true");
  }
  if (settings["async_allocator"].flag()) {
    set("tensorflow", "TF_GPU_ALLOCATOR", "cuda_malloc_async");
    set("pytorch", "PYTORCH_CUDA_ALLOC_CONF", "backend:cudaMallocAsync");
    set("jax", "XLA_PYTHON_CLIENT_ALLOCATOR", "cuda_async");
  }
  if (!settings["visible_devices"].empty())
    set("", "CUDA_VISIBLE_DEVICES", device_list(settings["visible_devices"]));
  if (!settings["jit_cache"].empty())
    set("", "CUDA_CACHE_MAXSIZE", std::to_string(cache_bytes(settings["jit_cache"])));
}

}  // namespace envforge::manifest
