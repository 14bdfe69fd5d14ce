#include <fmt/format.h>

#include "lock/layout.h"
#include "util/yaml.h"

namespace envforge::lock {

namespace {

/// Builds a one-line map, and leaves out empty values.
class FlowMap {
 public:
  FlowMap& text(std::string_view key, const std::string& value) {
    return value.empty() ? *this : plain(key, yaml::quote(value));
  }
  FlowMap& flag(std::string_view key, bool value) { return value ? plain(key, "true") : *this; }
  FlowMap& number(std::string_view key, std::uint64_t value) { return plain(key, std::to_string(value)); }
  FlowMap& hash(std::string_view key, const std::string& value) {
    return value.empty() ? *this : plain(key, '"' + value + '"');
  }
  FlowMap& plain(std::string_view key, const std::string& yaml_text) {
    fields_.push_back(fmt::format("{}: {}", yaml::quote(key), yaml_text));
    return *this;
  }
  [[nodiscard]] std::string finish() const { return "{" + join(fields_, ", ") + "}"; }

 private:
  Strings fields_;
};

void add_origin(const IndexFile& file, FlowMap& map) {
  if (file.registry != Registry::library_index) map.text("url", file.index);
  map.text("file", file.path).number("size", file.size).hash("sha256", file.sha256);
}

void add_origin(const UrlFile& file, FlowMap& map) {
  map.text("url", file.url)
      .text("subdirectory", file.subdirectory)
      .number("size", file.size)
      .hash("sha256", file.sha256);
}

void add_origin(const GitCommit& git, FlowMap& map) {
  map.text("url", git.url)
      .text("subdirectory", git.subdirectory)
      .text("revision", git.revision)
      .hash("commit", git.commit);
}

void add_origin(const LocalPath& local, FlowMap& map) {
  map.text("path", local.path).flag("editable", local.editable).hash("sha256", local.sha256);
}

std::string format_package(const Package& package) {
  FlowMap map;
  map.text("name", package.name).text("version", package.version).text("source", package.source_name());
  std::visit([&](const auto& origin) { add_origin(origin, map); }, package.origin);
  return map.finish();
}

std::string format_stack(const Stack& stack) {
  Strings libraries;
  for (const StackLibrary& each : stack.libraries)
    libraries.push_back(FlowMap()
                            .text("id", each.id)
                            .text("title", each.title)
                            .text("version", each.version.text())
                            .text("build", each.build)
                            .finish());
  FlowMap map;
  if (!libraries.empty()) map.plain("libraries", "[" + join(libraries, ", ") + "]");
  map.flag("own_wheels", stack.own_wheels).text("python", stack.python.text());
  return map.text("cuda", stack.cuda.empty() ? "none" : stack.cuda.text())
      .text("cudnn", stack.cudnn.text())
      .text("forward_compat", stack.forward_compat.text())
      .finish();
}

std::string format_entry(Entry entry) {
  FlowMap sources;
  for (const auto& [part, source] : entry.sources) sources.plain(part, yaml::quote(source));
  std::ranges::sort(entry.components);
  Strings gpus;
  for (const Capability gpu : entry.gpus) gpus.push_back(capability_text(gpu));

  std::string text = fmt::format("  - row: {}\n", entry.choice.row);
  const auto add = [&](std::string_view key, const std::string& value) {
    text += fmt::format("    {}: {}\n", key, value);
  };
  add("platform", entry.platform.name());
  if (!entry.platform.glibc.empty()) add("glibc", yaml::quote(entry.platform.glibc.text()));
  add("stack", format_stack(entry.choice.stack));
  add("inputs", yaml::quote(entry.inputs));
  add("sources", sources.finish());
  add("components", yaml::flow_list(entry.components));
  if (!entry.found_components.empty()) add("found_components", yaml::flow_list(entry.found_components));
  if (!entry.conda.empty()) add("conda", yaml::flow_list(entry.conda));
  if (!gpus.empty()) add("gpus", yaml::flow_list(gpus));
  if (!entry.extensions.empty()) add("extensions", yaml::flow_list(entry.extensions));
  add("files", std::to_string(count_files(entry)));
  for (const PackageList& list : package_lists) {
    Packages& packages = entry.*list.packages;
    std::ranges::sort(packages, {}, &Package::name);
    if (!packages.empty()) text += fmt::format("    {}:\n", list.key);
    for (const Package& package : packages) text += "      - " + format_package(package) + "\n";
  }
  return text;
}

/// Format 3 only adds a source. A lock that does not use it stays readable for colleagues who have not
/// upgraded.
unsigned format_of(const Lock& lock) {
  for (const auto* entries : {&lock.entries, &lock.outdated}) {
    for (const Entry& entry : *entries) {
      if (!entry.choice.stack.forward_compat.empty()) return 3;
      for (const PackageList& list : package_lists) {
        if (std::ranges::any_of(entry.*list.packages,
                                [](const Package& each) { return each.is_from(Registry::extra_index); }))
          return 3;
      }
    }
  }
  return 2;
}

}  // namespace

std::string format_lock(Lock lock) {
  std::ranges::stable_sort(lock.entries, {}, [](const Entry& entry) {
    const Stack& stack = entry.choice.stack;
    return std::tie(entry.choice.row, entry.platform.system, entry.platform.processor,
                    stack.framework().version, stack.cuda, stack.cudnn, stack.python, entry.platform.glibc);
  });
  std::string text =
      fmt::format("# Written by envforge. Keep it with its manifest.\nformat: {}\nmanifest: {}\nentries:\n",
                  format_of(lock), yaml::quote(lock.manifest));
  for (const Entry& entry : lock.entries) text += format_entry(entry);
  if (!lock.outdated.empty()) text += "outdated:\n";
  for (const Entry& entry : lock.outdated) text += format_entry(entry);
  return text + "end: true\n";
}

}  // namespace envforge::lock
