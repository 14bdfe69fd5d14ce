#include "clients/nvidia_index.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "util/error.h"

namespace envforge {
namespace {

using nlohmann::json;

Error malformed(const std::string& file, std::string_view why) {
  return failure(fmt::format("{} is not an NVIDIA index: {}", file, why),
                 "copy the file to the mirror again");
}

/// NVIDIA writes sizes as strings.
std::uint64_t size_of(const json& leaf) {
  const auto size = leaf.find("size");
  if (size == leaf.end()) return 0;
  return size->is_string() ? parse_number(size->get<std::string>()).value_or(0) : size->get<std::uint64_t>();
}

}  // namespace

NvidiaIndex::NvidiaIndex(std::string_view text, const std::string& product, const Platform& platform,
                         const std::string& file) {
  try {
    const json root = json::parse(text, [&](int depth, json::parse_event_t /*event*/, json& /*value*/) {
      if (depth > 16) throw malformed(file, "it is nested too deeply");
      return true;
    });
    if (!root.is_object()) throw malformed(file, "it is not a JSON object");
    for (const auto& component : root.items()) {
      if (!component.value().is_object() || !component.value().contains(platform.nvidia_name())) continue;
      const auto add = [&](const json& leaf, unsigned major) {
        const Package package{
            component.key(), component.value().at("version"),
            IndexFile{Registry::nvidia, product + "/redist/" + leaf.at("relative_path").get<std::string>(),
                      size_of(leaf), lower(leaf.at("sha256").get<std::string>())}};
        if (!is_well_formed(package))
          throw malformed(
              file, fmt::format("the path, name or hash of `{}` is unsafe or malformed", component.key()));
        archives_[{component.key(), major}] = package;
      };
      const json& archives = component.value()[platform.nvidia_name()];
      if (archives.contains("relative_path")) add(archives, 0);
      for (const auto& variant : archives.items()) {
        if (variant.key().starts_with("cuda"))
          add(variant.value(), Version::leading(variant.key().substr(4))[0]);
      }
    }
  } catch (const json::exception& error) {
    throw malformed(file, error.what());
  }
}

std::optional<Package> NvidiaIndex::find(const std::string& component, unsigned cuda_major) const {
  for (const unsigned major : {cuda_major, 0U}) {
    if (const auto found = archives_.find({component, major}); found != archives_.end()) return found->second;
  }
  return std::nullopt;
}

Strings cuda_index_paths(const Version& cuda, const plan::CudaRow& releases) {
  Strings paths;
  const auto add = [&](const std::string& label) {
    paths.insert(paths.begin(), fmt::format("cuda/redist/redistrib_{}.json", label));
  };
  for (const auto& release : releases.releases) {
    if (release.first.starts_with(cuda)) add(release.first.text());
  }
  if (paths.empty()) add(cuda.text() + (cuda.size() > 2 ? "" : ".0"));
  return paths;
}

Strings cudnn_index_paths(const Version& cudnn) {
  Strings paths{fmt::format("cudnn/redist/redistrib_{}.json",
                            cudnn.size() > 2 ? cudnn.first(3).text() : cudnn.text() + ".0")};
  if (cudnn.size() > 3) paths.push_back(fmt::format("cudnn/redist/redistrib_{}.json", cudnn.text()));
  return paths;
}

}  // namespace envforge
