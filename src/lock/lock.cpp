#include "lock/lock.h"

#include <fmt/format.h>

#include <set>

#include "manifest/requirement.h"
#include "util/hash.h"

namespace envforge::lock {
namespace {

using yaml::Node;
using yaml::quote;

constexpr unsigned lock_format = 1;
constexpr const char* relock = "restore the lock from version control, or delete it and run `envforge lock`";

/// Locks are copied into generations, so whatever is accepted must read back once it is written.
const std::string& read_word(const Node& where, const std::string& text) {
  if (text.size() > 64 || (!text.empty() && !made_of(text, "-_.")))
    throw where.error("a name or digest is malformed", relock);
  return text;
}

Package read_package(const Node& node) {
  node.allow_keys({"name", "version", "source", "file", "size", "sha256"});
  Package package{Registry::conda_forge,           node.required("name").text(),
                  node.required("version").text(), node.required("file").text(),
                  node.required("size").number(),  node.required("sha256").text()};
  bool known = false;
  for (const Registry registry :
       {Registry::conda_forge, Registry::nvidia, Registry::pypi, Registry::pytorch}) {
    if (name_of(registry) != node.required("source").text()) continue;
    package.registry = registry;
    known = true;
  }
  if (!known || !is_well_formed(package))
    throw node.error(
        fmt::format("package `{}` has a malformed name, version, source, file or hash", package.name),
        relock);
  return package;
}

Packages read_packages(const Node& list, bool (*belongs)(const Package&)) {
  Packages packages;
  for (const Node& item : list.items()) {
    Package package = read_package(item);
    if (!belongs(package) || std::ranges::find(packages, package.name, &Package::name) != packages.end()) {
      throw item.error(
          fmt::format("package `{}` is repeated, or does not belong under `{}`", package.name, list.key),
          relock);
    }
    packages.push_back(std::move(package));
  }
  return packages;
}

plan::Stack read_stack(const Node& node) {
  node.allow_keys({"framework", "framework_version", "build", "own_wheels", "python", "cuda", "cudnn"});
  plan::Stack stack{node["framework"].text(), node["framework_version"].version(),
                    node["build"].text(),     node["own_wheels"].flag(),
                    node["python"].version(), node.required("cuda").version(),
                    node["cudnn"].version()};
  if (manifest::framework_named(stack.framework) != stack.framework ||
      (!stack.build.empty() && !made_of(stack.build, "")) ||
      (!stack.framework.empty() && stack.python.empty())) {
    throw node.error("the stack is malformed", relock);
  }
  return stack;
}

Entry read_entry(const Node& node) {
  node.allow_keys({"row", "stack", "inputs", "glibc", "sources", "components", "cuda", "interpreter",
                   "python", "toolchain", "gpus"});
  Entry entry;
  entry.choice = {node.required("row").number(), read_stack(node.required("stack"))};
  entry.inputs = read_word(node, node["inputs"].text());
  entry.glibc = node.required("glibc").version();
  for (const Node& source : node["sources"].entries())
    entry.sources[read_word(source, source.key)] = read_word(source, source.text());
  for (const Node& component : node["components"].items())
    entry.components.push_back(read_word(component, component.text()));
  entry.cuda = read_packages(node["cuda"], [](const Package& p) { return !p.is_source(); });
  entry.interpreter = read_packages(node["interpreter"],
                                    [](const Package& p) { return p.registry == Registry::conda_forge; });
  entry.python = read_packages(node["python"], [](const Package& p) { return p.from_python_index(); });
  entry.toolchain =
      read_packages(node["toolchain"], [](const Package& p) { return p.registry == Registry::conda_forge; });
  for (const Node& gpu : node["gpus"].items()) {
    const auto capability = parse_capability(gpu.text());
    if (!capability) throw gpu.error("a compute capability is malformed", relock);
    entry.gpus.push_back(*capability);
  }
  const bool needs_python = !entry.choice.stack.python.empty() || !entry.python.empty() ||
                            std::ranges::any_of(entry.cuda, &Package::from_python_index);
  if ((needs_python || !entry.interpreter.empty()) &&
      std::ranges::find(entry.interpreter, "python", &Package::name) == entry.interpreter.end()) {
    throw node.error("the entry has no Python interpreter", relock);
  }
  return entry;
}

std::string format_packages(std::string_view key, Packages& packages) {
  if (packages.empty()) return {};
  std::ranges::sort(packages, {}, &Package::name);
  std::string text = fmt::format("    {}:\n", key);
  for (const Package& p : packages) {
    text +=
        fmt::format("      - {{name: {}, version: {}, source: {}, file: {}, size: {}, sha256: \"{}\"}}\n",
                    quote(p.name), quote(p.version), name_of(p.registry), quote(p.file), p.size, p.sha256);
  }
  return text;
}

std::string format_stack(const plan::Stack& stack) {
  Strings fields;
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) fields.push_back(fmt::format("{}: {}", key, quote(value)));
  };
  add("framework", stack.framework);
  add("framework_version", stack.framework_version.text());
  add("build", stack.build);
  if (stack.own_wheels) fields.emplace_back("own_wheels: true");
  add("python", stack.python.text());
  add("cuda", stack.cuda.text());
  add("cudnn", stack.cudnn.text());
  return join(fields, ", ");
}

}  // namespace

std::string_view name_of(Registry registry) {
  switch (registry) {
    case Registry::conda_forge: return "conda-forge";
    case Registry::nvidia: return "nvidia";
    case Registry::pypi: return "pypi";
    case Registry::pytorch: return "pytorch";
  }
  return {};
}

std::string Package::mirror_path() const {
  return fmt::format("{}/{}", from_python_index() ? "pypi" : name_of(registry), file);
}

bool is_well_formed(const Package& package) {
  const auto word = [](std::string_view text, std::string_view others) {
    return text.size() <= 100 && made_of(text, others) && made_of(text.substr(0, 1), "_");
  };
  const auto folders = std::ranges::count(package.file, '/');
  const bool placed =
      package.registry == Registry::nvidia || folders == (package.from_python_index() ? 0 : 1);
  return word(package.name, "._-") && word(package.version, "._+!") && made_of(package.file, "._-+!=/") &&
         is_contained_path(package.file) && placed && package.size < (std::uint64_t{1} << 40U) &&
         is_sha256(package.sha256);
}

std::uint64_t total_size(const Packages& packages) {
  std::uint64_t total = 0;
  for (const Package& package : packages) total += package.size;
  return total;
}

fs::path lock_path_for(fs::path manifest) {
  return manifest.replace_extension(".lock");
}

Lock parse_lock(std::string_view bytes, const std::string& file) {
  Lock lock;
  std::uint64_t format = 0;
  try {
    const Node root = yaml::parse_own(bytes, file);
    format = root.required("format").number();
    if (format <= lock_format) {
      root.allow_keys({"format", "manifest", "entries"});
      lock.manifest = read_word(root, root.required("manifest").text());
      for (const Node& entry : root.required("entries").items()) lock.entries.push_back(read_entry(entry));
    }
  } catch (const Error& error) {
    // Advice on writing YAML does not suit a file that envforge writes.
    throw bad_input(error.what(), relock);
  }
  require_format(format, lock_format, file);
  return lock;
}

Lock read_lock(const fs::path& file) {
  return parse_lock(read_input(file, "lock", std::size_t{8} << 20U), file);
}

std::string format_entry(Entry entry) {
  Strings sources;
  for (const auto& [part, source] : entry.sources)
    sources.push_back(fmt::format("{}: {}", quote(part), quote(source)));
  std::ranges::sort(entry.components);
  Strings gpus;
  for (const Capability gpu : entry.gpus) gpus.push_back(capability_text(gpu));
  return fmt::format(
             "  - row: {}\n    stack: {{{}}}\n    inputs: {}\n    glibc: {}\n    sources: {{{}}}\n    "
             "components: {}\n",
             entry.choice.row, format_stack(entry.choice.stack), quote(entry.inputs),
             quote(entry.glibc.text()), join(sources, ", "), yaml::flow_list(entry.components)) +
         (gpus.empty() ? "" : "    gpus: " + yaml::flow_list(gpus) + "\n") +
         format_packages("cuda", entry.cuda) + format_packages("interpreter", entry.interpreter) +
         format_packages("python", entry.python) + format_packages("toolchain", entry.toolchain);
}

Packages Entry::packages() const {
  Packages all;
  for (const Packages* group : {&cuda, &interpreter, &python, &toolchain}) {
    for (const Package& package : *group) {
      if (std::ranges::find(all, package) == all.end()) all.push_back(package);
    }
  }
  return all;
}

std::string digest(const Entry& entry) {
  Strings hashes;
  for (const Package& package : entry.packages()) hashes.push_back(package.sha256);
  std::ranges::sort(hashes);
  return sha256_of(join(hashes, ""));
}

std::string format_lock(Lock lock) {
  std::ranges::sort(lock.entries, {}, [](const Entry& entry) {
    const plan::Stack& stack = entry.choice.stack;
    return std::tie(entry.choice.row, stack.framework_version, stack.cuda, stack.cudnn, stack.python,
                    entry.glibc);
  });
  std::string text =
      fmt::format("# Written by envforge. Keep it with its manifest.\nformat: {}\nmanifest: {}\nentries:\n",
                  lock_format, quote(lock.manifest));
  for (const Entry& entry : lock.entries) text += format_entry(entry);
  return text;
}

bool add_gpus(Entry& entry, const plan::Matrix& matrix, const manifest::Manifest& manifest,
              const std::vector<host::Host>& hosts) {
  if (manifest.steps.empty() && !manifest.rows.at(entry.choice.row).toolchain) return false;
  std::set<Capability> gpus(entry.gpus.begin(), entry.gpus.end());
  for (const host::Host& host : hosts) {
    if (has_error(plan::check_fit(matrix, manifest, entry.choice, host))) continue;
    for (const host::Gpu& gpu : host.gpus) gpus.insert(gpu.capability);
  }
  const bool grew = gpus.size() > entry.gpus.size();
  entry.gpus.assign(gpus.begin(), gpus.end());
  return grew;
}

bool add_gpus(Lock& lock, const plan::Matrix& matrix, const manifest::Manifest& manifest,
              const std::vector<host::Host>& hosts) {
  bool grew = false;
  for (const host::Host& host : hosts) {
    const Entry* taken = entry_for(lock, matrix, manifest, host);
    for (Entry& entry : lock.entries)
      grew = (&entry == taken && add_gpus(entry, matrix, manifest, {host})) || grew;
  }
  return grew;
}

const Entry* entry_for(const Lock& lock, const plan::Matrix& matrix, const manifest::Manifest& manifest,
                       const host::Host& host) {
  std::vector<const Entry*> usable;
  std::vector<plan::Choice> choices;
  for (const Entry& entry : lock.entries) {
    if (entry.glibc > host.glibc) continue;
    usable.push_back(&entry);
    choices.push_back(entry.choice);
  }
  const auto index = plan::pick(matrix, manifest, choices, host);
  return index ? usable[*index] : nullptr;
}

}  // namespace envforge::lock
