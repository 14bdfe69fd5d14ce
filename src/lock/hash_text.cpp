// An entry as format 1 wrote it, byte for byte. This shares no code with the lock's writer, so that the
// writer can change. What format 1 could not hold is added only when it is there.
#include <fmt/format.h>

#include "lock/layout.h"

namespace envforge::lock {

namespace {

/// Every value here has passed is_well_formed, so none needs escapes.
std::string quoted_for_hash(const std::string& text) {
  const bool keyword = has({"null", "true", "false", "yes", "no", "on", "off", "y", "n"}, lower(text));
  return made_of(text, "_-./+") && is_letter(text[0]) && !keyword ? text : '"' + text + '"';
}

std::string stack_fields_for_hash(const Stack& stack) {
  Strings fields;
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) fields.push_back(fmt::format("{}: {}", key, quoted_for_hash(value)));
  };
  for (const StackLibrary& library : stack.libraries) {
    add("framework", library.id);
    add("framework_version", library.version.text());
    add("build", library.build);
  }
  if (stack.own_wheels) fields.emplace_back("own_wheels: true");
  add("python", stack.python.text());
  add("cuda", stack.cuda.text());
  add("cudnn", stack.cudnn.text());
  return join(fields, ", ");
}

}  // namespace

std::string hash_text(Entry entry) {
  Strings sources;
  for (const auto& [part, source] : entry.sources)
    sources.push_back(quoted_for_hash(part) + ": " + quoted_for_hash(source));
  std::ranges::sort(entry.components);
  for (std::string& component : entry.components) component = quoted_for_hash(component);
  Strings gpus;
  for (const Capability gpu : entry.gpus) gpus.push_back(fmt::format("\"{}.{}\"", gpu / 10, gpu % 10));

  std::string text = fmt::format("  - row: {}\n    stack: {{{}}}\n    inputs: {}\n    glibc: {}\n",
                                 entry.choice.row, stack_fields_for_hash(entry.choice.stack),
                                 quoted_for_hash(entry.inputs), quoted_for_hash(entry.platform.glibc.text()));
  text += fmt::format("    sources: {{{}}}\n    components: [{}]\n", join(sources, ", "),
                      join(entry.components, ", "));
  if (!entry.platform.is_same_kind(Platform()))
    text += fmt::format("    platform: {}\n", entry.platform.name());
  if (!gpus.empty()) text += fmt::format("    gpus: [{}]\n", join(gpus, ", "));
  if (!entry.extensions.empty()) text += fmt::format("    extensions: [{}]\n", join(entry.extensions, ", "));
  for (const PackageList& list : package_lists) {
    Packages& packages = entry.*list.packages;
    std::ranges::sort(packages, {}, &Package::name);
    if (!packages.empty()) text += fmt::format("    {}:\n", list.key);
    for (const Package& p : packages) {
      const auto* file = std::get_if<IndexFile>(&p.origin);
      text +=
          fmt::format("      - {{name: {}, version: {}, source: {}, file: {}, size: {}, sha256: \"{}\"}}\n",
                      quoted_for_hash(p.name), quoted_for_hash(p.version), p.source_name(),
                      quoted_for_hash(file != nullptr ? file->path : ""), p.size(), p.content_id());
    }
  }
  return text;
}

}  // namespace envforge::lock
