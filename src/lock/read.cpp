#include <fmt/format.h>

#include "lock/conflict.h"
#include "lock/layout.h"
#include "model/hash_text.h"
#include "util/yaml.h"

namespace envforge::lock {

namespace {

using yaml::Node;

/// Locks are copied into generations, so whatever is accepted here must read back after it has been written.
const std::string& read_word(const Node& where, const std::string& text) {
  if (text.size() > 64 || (!text.empty() && !made_of(text, "-_.")))
    throw where.error("a name or digest is malformed", "");
  return text;
}

std::optional<Origin> read_origin(const Node& node, const Stack& stack) {
  const std::string& source = node.required("source").text();
  const auto allow = [&](Strings keys) {
    keys.insert(keys.end(), {"name", "version", "source"});
    node.allow_keys(keys);
  };
  if (source == "url") {
    allow({"url", "subdirectory", "size", "sha256"});
    return UrlFile{node.required("url").text(), node["subdirectory"].text(), node.required("size").number(),
                   node.required("sha256").text()};
  }
  if (source == "git") {
    allow({"url", "subdirectory", "revision", "commit"});
    return GitCommit{node.required("url").text(), node["subdirectory"].text(), node.required("commit").text(),
                     node["revision"].text()};
  }
  if (source == "path") {
    allow({"path", "editable", "sha256"});
    return LocalPath{node.required("path").text(), node["editable"].flag(), node["sha256"].text()};
  }
  allow({"url", "file", "size", "sha256"});
  IndexFile file{Registry::library_index, node.required("file").text(), node.required("size").number(),
                 node.required("sha256").text(), node["url"].text()};
  for (const auto& [name, registry] : {std::pair{"conda-forge", Registry::conda_forge},
                                       {"nvidia", Registry::nvidia},
                                       {"pypi", Registry::pypi},
                                       {"extra-index", Registry::extra_index},
                                       {"index", Registry::index},
                                       {"channel", Registry::channel}}) {
    if (source == name) file.registry = registry;
  }
  if (file.registry != Registry::library_index) return file;
  // A library's build for the CPU may stand beside the stack.
  const bool is_cpu_build = node["version"].text().ends_with("+cpu") && made_of(source, "-");
  if (!file.index.empty() || (stack.find(source) == nullptr && !is_cpu_build)) return std::nullopt;
  file.index = source;
  return file;
}

Packages read_packages(const Node& list, const Stack& stack, bool (*belongs)(const Package&)) {
  Packages packages;
  for (const Node& item : list.items()) {
    const std::optional<Origin> origin = read_origin(item, stack);
    Package package{item.required("name").text(), item.required("version").text(), origin.value_or(Origin())};
    if (!origin || !is_well_formed(package))
      throw item.error(
          fmt::format("package `{}` has a malformed name, version, source, file or hash", package.name), "");
    if (!belongs(package) || std::ranges::find(packages, package.name, &Package::name) != packages.end())
      throw item.error(
          fmt::format("package `{}` is repeated, or does not belong under `{}`", package.name, list.key), "");
    packages.push_back(std::move(package));
  }
  return packages;
}

Stack read_stack(const Node& node, std::uint64_t format) {
  Stack stack;
  if (format == 1) {
    node.allow_keys({"framework", "framework_version", "build", "own_wheels", "python", "cuda", "cudnn"});
    if (const std::string& id = node["framework"].text(); !id.empty())
      stack.libraries.push_back(
          {id, hashed::title_of(id), node["framework_version"].version(), node["build"].text()});
  } else {
    node.allow_keys({"libraries", "own_wheels", "python", "cuda", "cudnn", "forward_compat"});
    for (const Node& library : node["libraries"].items()) {
      library.allow_keys({"id", "title", "version", "build"});
      stack.libraries.push_back({library.required("id").text(), library.required("title").text(),
                                 library["version"].version(), library["build"].text()});
    }
  }
  stack.own_wheels = node["own_wheels"].flag();
  stack.python = node["python"].version();
  if (format == 1 || node.required("cuda").text() != "none") stack.cuda = node.required("cuda").version();
  stack.cudnn = node["cudnn"].version();
  stack.forward_compat = node["forward_compat"].version();
  for (const StackLibrary& library : stack.libraries) {
    if (read_word(node, library.id) != lower(library.id) ||
        (format == 1 && !hashed::knows_library(library.id)) ||
        (!library.build.empty() && !made_of(library.build, "")) || library.title.size() > 100 ||
        library.title != join(words(printable(library.title)), " ") || stack.python.empty())
      throw node.error("the stack is malformed", "");
  }
  return stack;
}

Platform read_platform(const Node& entry) {
  std::optional<Platform> platform =
      entry["platform"].empty() ? Platform() : Platform::parse(entry["platform"].text());
  if (!platform)
    throw entry["platform"].error(fmt::format("unknown platform `{}`", entry["platform"].text()), "");
  if (!platform->glibc.empty()) platform->glibc = entry.required("glibc").version();
  if (platform->system != Platform::System::windows && platform->glibc.empty())
    throw entry.error("`glibc` is missing", "");
  return *platform;
}

Entry read_entry(const Node& node, std::uint64_t format, bool is_merged) {
  Strings keys{"row",  "stack",       "inputs", "glibc",     "sources", "components",
               "cuda", "interpreter", "python", "toolchain", "gpus"};
  if (format > 1)
    keys.insert(keys.end(), {"platform", "files", "build_tools", "extensions", "conda", "found_components"});
  node.allow_keys(keys);

  Entry entry;
  entry.choice = {node.required("row").number(), read_stack(node.required("stack"), format)};
  entry.platform = read_platform(node);
  entry.inputs = read_word(node, node["inputs"].text());
  for (const Node& source : node["sources"].entries())
    entry.sources[read_word(source, source.key)] = read_word(source, source.text());
  for (const Node& component : node["components"].items())
    entry.components.push_back(read_word(component, component.text()));
  for (const Node& component : node["found_components"].items())
    entry.found_components.push_back(read_word(component, component.text()));
  for (const Node& spec : node["conda"].items()) entry.conda.push_back(printable(spec.text()));
  for (const Node& gpu : node["gpus"].items()) {
    const auto capability = parse_capability(gpu.text());
    if (!capability) throw gpu.error("a compute capability is malformed", "");
    entry.gpus.push_back(*capability);
  }

  const Stack& stack = entry.choice.stack;
  const auto is_conda = [](const Package& p) {
    return p.is_from(Registry::conda_forge) || p.is_from(Registry::channel);
  };
  const auto is_python = [](const Package& p) { return p.is_python(); };
  entry.cuda = read_packages(node["cuda"], stack, [](const Package& p) {
    return std::holds_alternative<IndexFile>(p.origin) && !p.is_source();
  });
  entry.interpreter = read_packages(node["interpreter"], stack, is_conda);
  entry.python = read_packages(node["python"], stack, is_python);
  entry.toolchain = read_packages(node["toolchain"], stack, is_conda);
  entry.build_tools = read_packages(node["build_tools"], stack, is_python);

  for (const Node& name : node["extensions"].items()) {
    if (std::ranges::find(entry.python, name.text(), &Package::name) == entry.python.end())
      throw name.error(fmt::format("the extension `{}` is not among the entry's packages", name.text()), "");
    entry.extensions.push_back(name.text());
  }
  if (stack.forward_compat.empty() == std::ranges::any_of(entry.cuda, is_forward_compat))
    throw node.error("`forward_compat` and the package for it must come together", "");
  const bool needs_python = !stack.python.empty() || !entry.python.empty() || !entry.interpreter.empty() ||
                            std::ranges::any_of(entry.cuda, is_python);
  if (needs_python &&
      std::ranges::find(entry.interpreter, "python", &Package::name) == entry.interpreter.end())
    throw node.error("the entry has no Python interpreter", "");
  // A merge takes lines from both sides, and the count from one.
  if (format > 1 && !is_merged && node.required("files").number() != count_files(entry))
    throw node["files"].error(fmt::format("the entry was written with {} files, but it now lists {}",
                                          node["files"].value, count_files(entry)),
                              "");
  return entry;
}

Lock read_document(const Node& root, bool is_merged) {
  const std::uint64_t format = root.required("format").number();
  require_format(format, current_format, *root.file);
  if (format == 0) throw root["format"].error("there is no format 0", "");
  root.allow_keys(format == 1 ? Strings{"format", "manifest", "entries"}
                              : Strings{"format", "manifest", "entries", "outdated", "end"});
  if (format > 1 && root["end"].value != "true")
    throw root.error("the lock is incomplete: its last line, `end: true`, is missing", "");
  Lock lock{read_word(root, root.required("manifest").text()), {}};
  for (const Node& entry : root.required("entries").items())
    lock.entries.push_back(read_entry(entry, format, is_merged));
  for (const Node& entry : root["outdated"].items())
    lock.outdated.push_back(read_entry(entry, format, is_merged));
  lock.has_counts = format > 1;
  if (lock.entries.empty() && lock.outdated.empty())
    throw root.error("the lock is incomplete: it has no entry", "");
  return lock;
}

}  // namespace

Entry parse_first_stack(std::string_view bytes, const std::string& file) {
  const Node root = yaml::parse(bytes.substr(0, bytes.find("\n      - ")), file);
  const std::uint64_t format = root.required("format").number();
  require_format(format, current_format, file);
  const auto nodes = root.required("entries").items();
  if (nodes.empty()) throw root.error("the lock is incomplete: it has no entry", "");
  const Node& node = nodes[0];
  Entry entry;
  entry.choice = {node.required("row").number(), read_stack(node.required("stack"), format)};
  entry.platform = read_platform(node);
  return entry;
}

Lock parse_lock(std::string_view bytes, const std::string& file) {
  const auto sides = sides_of_conflict(bytes);
  try {
    if (!sides) return read_document(yaml::parse(bytes, file), false);
    return merge_sides(read_document(yaml::parse(sides->at(0), file), true),
                       read_document(yaml::parse(sides->at(1), file), true));
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error& error) {
    if (!sides) throw bad_input(error.what(), restore_or_relock);
    throw bad_input(fmt::format("{} has a merge conflict, and its two sides cannot be read", file),
                    fmt::format("take one side with `git checkout --theirs {}`, and run `envforge lock`",
                                typed_path(file)));
  }
}

}  // namespace envforge::lock
