#include "manifest/manifest.h"

#include <fmt/format.h>

#include "manifest/package_keys.h"
#include "manifest/requirement.h"
#include "manifest/settings.h"
#include "manifest/switches.h"
#include "model/gpu_code.h"
#include "util/yaml.h"

namespace envforge::manifest {
namespace {

using yaml::Node;

constexpr unsigned manifest_format = 1;
constexpr std::size_t max_rows = 64;

std::string word_of(const Node& node) {
  return lower(trim(node.text()));
}

void read_framework(const Node& node, const Libraries& libraries, Request& request) {
  const std::string text = replace_all(word_of(node), "\u00a0", " ");
  std::string name = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_"));
  std::string_view rest = std::string_view(text).substr(name.size());
  while (name.ends_with('-') || name.ends_with('_')) name.pop_back();
  const Library* library = libraries.named(name);
  if (library == nullptr)
    throw node.error(fmt::format("unknown framework `{}`", node.text()), suggest(name, libraries.ids()));

  // People copy pip's forms, NAME==2.7.1+cu126 and NAME[cuda12], which also say something about CUDA.
  const std::string build = cuda_named_by(rest);
  if (const auto close = rest.find(']'); rest.starts_with('[') && close != std::string_view::npos)
    rest.remove_prefix(close + 1);
  if (!build.empty()) rest = rest.substr(0, rest.find("+cu"));
  if (rest.ends_with("+cpu") && !request.without_cuda)
    throw node.error(fmt::format("`{}` is a build for the CPU", node.text()),
                     "add `cuda: none`, or put it under `pip` beside another framework");
  rest = rest.substr(0, rest.find("+cpu"));
  Node version = node;
  version.value = rest;
  request.add_framework({library->id, version.spec()});
  version.value = build;
  request.cuda.narrow(version.spec());
}

void read_frameworks(const Node& list, const Libraries& libraries, Request& request) {
  request.framework.clear();
  request.framework_version = {};
  request.further_frameworks.clear();
  std::vector<Node> items;
  for (const Node& item : list.items()) {
    // People also write a list without its brackets. A comma inside a range, or among extras, does not end an
    // item.
    for (const std::string& part : words(item.text(), ",")) {
      const std::string& last = items.empty() ? part : items.back().value;
      const bool is_among_extras = contains(last, "[") && !contains(last, "]");
      if (!items.empty() && (is_among_extras || !is_letter((std::string(trim(part)) + " ")[0]))) {
        items.back().value += "," + part;
      } else {
        items.emplace_back(item).value = trim(part);
      }
    }
  }
  request.without_framework = items.size() == 1 && word_of(items[0]) == "none";
  if (request.without_framework) return;
  for (const Node& item : items) read_framework(item, libraries, request);
}

/// With `cuda: none`, a row of a matrix does not inherit the keys that ask for parts of CUDA.
void drop_cuda_keys(const Node& map, Request& request) {
  for (const auto& [key, is_set] : {std::pair{"cudnn", !request.cudnn.any()},
                                    {"components", !request.components.empty()},
                                    {"toolchain", request.toolchain}}) {
    if (is_set && !map[key].empty())
      throw map[key].error(fmt::format("`{}` needs CUDA, and the manifest says `cuda: none`", key),
                           "remove one of the two");
  }
  request.cuda = request.cudnn = {};
  request.components.clear();
  request.toolchain = false;
}

void read_env(const Node& map, Request& request) {
  for (const Node& variable : map.entries()) {
    require_variable_name(variable);
    request.env[variable.key] = variable.text();
  }
}

Strings read_components(const Node& list, const Strings& known) {
  Strings components;
  for (const Node& item : list.items()) {
    const std::string name = word_of(item);
    if (!has(known, name))
      throw item.error(fmt::format("unknown component `{}`", item.text()), suggest(name, known));
    if (!has(components, name)) components.push_back(name);
  }
  std::ranges::sort(components);
  return components;
}

GpuSelection read_gpus(const Node& list, const Vocabulary& known) {
  GpuSelection gpus;
  for (const Node& item : list.items()) {
    const std::string word = join(words(replace_all(word_of(item), "\u00a0", " ")), " ");
    if (const auto capability = parse_capability(word)) {
      gpus.capabilities.emplace_back(Version(capability_text(*capability)));
    } else if (const auto range = VersionSpec::parse(word); range && !parse_number(word)) {
      const auto is_too_high = [](const VersionSpec::Clause& clause) { return clause.version[0] >= 30; };
      if (std::ranges::any_of(range->clauses(), is_too_high))
        throw item.error(fmt::format("`{}` is not a range of compute capabilities", item.text()),
                         "write it as in \">=8.0\"");
      gpus.capabilities.push_back(*range);
    } else if (contains(word, ",")) {
      throw item.error(fmt::format("`{}` names several GPUs", item.text()),
                       fmt::format("write them as a list: [{}]", item.text()));
    } else if (const auto hint = known.hint_for_gpu(word)) {
      throw item.error(fmt::format("unknown GPU `{}`", item.text()), *hint);
    } else {
      gpus.names.push_back(word);
    }
  }
  return gpus;
}

std::vector<Platform> read_platforms(const Node& list) {
  std::map<std::string, Platform> platforms;
  for (const Node& item : list.items()) {
    for (const std::string& word : words(word_of(item), ", ")) {
      const std::optional<Platform> platform = Platform::parse(word);
      if (!platform)
        throw item.error(fmt::format("unknown platform `{}`", word), suggest(word, Platform::names()));
      platforms[word] = *platform;
    }
  }
  std::vector<Platform> sorted;
  sorted.reserve(platforms.size());
  for (const auto& each : platforms) sorted.push_back(each.second);
  return sorted;
}

Source read_source(const Node& node) {
  const auto source = parse_source(replace_all(word_of(node), "_", "-"));
  if (!source)
    throw node.error(fmt::format("unknown source `{}`", node.text()),
                     suggest(node.text(), {"auto", "conda-forge", "nvidia", "wheels"}));
  return *source;
}

bool is_allowed(const Node& node) {
  if (!has({"allow", "refuse"}, word_of(node)))
    throw node.error(fmt::format("`{}` is not a valid value for `{}`", node.text(), node.key),
                     "write allow or refuse");
  return word_of(node) == "allow";
}

std::map<std::string, Version> read_preferred(const Node& map, const Libraries& libraries) {
  Strings parts = libraries.ids();
  append(parts, {"python", "cuda"});
  map.allow_keys(parts);
  std::map<std::string, Version> preferred;
  for (const Node& entry : map.entries())
    preferred[lower(entry.key)] =
        lower(entry.key) == "cuda" && word_of(entry) == "none" ? Version() : entry.version();
  return preferred;
}

/// Returns `request` with the keys of `map` applied. A key with an empty value is ignored.
Request read_request(const Node& map, Request request, const Vocabulary& known) {
  const auto given = [&](const char* key) { return !map[key].empty(); };
  if (given("toolchain")) request.toolchain = map["toolchain"].flag();
  if (given("cuda")) {
    request.without_cuda = has({"none", "no", "false"}, word_of(map["cuda"]));
    request.cuda_named = true;
    request.cuda = request.without_cuda ? VersionSpec() : map["cuda"].spec();
  }
  if (given("framework")) read_frameworks(map["framework"], known.libraries, request);
  if (given("python")) {
    request.python_named = word_of(map["python"]) != "none";
    request.python = request.python_named ? map["python"].spec() : VersionSpec();
  }
  if (given("cudnn")) {
    request.without_cudnn = has({"none", "no", "false"}, word_of(map["cudnn"]));
    request.cudnn = request.without_cudnn ? VersionSpec() : map["cudnn"].spec();
  }
  if (given("driver")) request.driver = map["driver"].spec();
  if (given("gpu")) request.gpu = read_gpus(map["gpu"], known);
  if (given("source")) request.source = read_source(map["source"]);
  if (given("components")) request.components = read_components(map["components"], known.components);
  if (given("jit")) request.allow_jit = is_allowed(map["jit"]);
  if (given("forward_compat")) request.allow_forward_compat = is_allowed(map["forward_compat"]);
  if (given("prefer")) request.preferred = read_preferred(map["prefer"], known.libraries);
  if (given("python_path")) request.python_path = map["python_path"].texts();
  read_package_keys(map, request);
  if (given("build_switches")) request.build_switches = read_switches(map["build_switches"]);
  read_env(map["env"], request);
  if (request.without_cuda) drop_cuda_keys(map, request);
  return request;
}

/// Explains the mistakes for which the most similar key would be the wrong hint.
void hint_misplaced_keys(const Node& map, const Libraries& libraries) {
  for (const Node& entry : map.entries()) {
    const std::string key = lower(entry.key);
    const auto unknown = [&](std::string fix) {
      return entry.error(fmt::format("unknown key `{}`", entry.key), std::move(fix));
    };
    if (const Library* library = libraries.named(key)) {
      throw unknown(fmt::format("write `framework: {}`", trim(library->id + " " + entry.value)));
    }
    if (key == "scripts" || key == "commands") throw unknown("did you mean `tasks`?");
    if (key == "cudatoolkit" || key == "cuda_version") throw unknown("did you mean `cuda`?");
    if (key == "dependencies")
      throw unknown("this looks like conda's environment.yml: `envforge import` turns it into a manifest");
  }
}

}  // namespace

std::string_view name_of(Source source) {
  switch (source) {
    case Source::automatic: return "auto";
    case Source::conda_forge: return "conda-forge";
    case Source::wheels: return "wheels";
    case Source::nvidia: return "nvidia";
  }
  return {};
}

std::optional<Source> parse_source(std::string_view text) {
  for (const Source source : {Source::automatic, Source::conda_forge, Source::wheels, Source::nvidia}) {
    if (name_of(source) == text) return source;
  }
  return std::nullopt;
}

Strings GpuSelection::texts() const {
  Strings all = names;
  for (const VersionSpec& range : capabilities) all.push_back(range.text());
  std::ranges::sort(all);
  return all;
}

std::vector<Framework> Request::frameworks() const {
  std::vector<Framework> all = further_frameworks;
  if (!framework.empty()) all.insert(all.begin(), {framework, framework_version});
  return all;
}

bool Request::has_framework(const std::string& id) const {
  return id == framework ||
         std::ranges::find(further_frameworks, id, &Framework::id) != further_frameworks.end();
}

VersionSpec& Request::version_of(const std::string& id) {
  const auto further = std::ranges::find(further_frameworks, id, &Framework::id);
  return further == further_frameworks.end() ? framework_version : further->version;
}

void Request::add_framework(const Framework& wanted) {
  if (framework.empty()) framework = wanted.id;
  if (!has_framework(wanted.id)) further_frameworks.push_back({wanted.id});
  version_of(wanted.id).narrow(wanted.version);
}

void require_variable_name(const Node& variable) {
  const std::string& name = variable.key;
  if (!made_of(name, "_") || is_digit(name[0])) {
    throw variable.error(fmt::format("`{}` is not a variable name", name),
                         "use letters, digits and `_`, and write `NAME: value`");
  }
  if (lower(name).starts_with("envforge_") || lower(name).starts_with("_envforge") ||
      has({"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV"}, name)) {
    throw variable.error(fmt::format("envforge sets `{}` itself", name), "remove it from `env`");
  }
}

std::string likely_script(Strings code) {
  std::erase_if(code,
                [](const std::string& item) { return !item.ends_with(".py") || item.ends_with("__.py"); });
  const auto trains =
      std::ranges::find_if(code, [](const std::string& item) { return contains(item, "train"); });
  return trains != code.end() ? *trains : (code.empty() ? "train.py" : code[0]);
}

bool is_valid_name(std::string_view name) {
  return name.size() <= 64 && made_of(name, "._-") && made_of(name.substr(0, 1), "");
}

std::string name_from(std::string text) {
  std::ranges::replace_if(
      text,
      [](char c) {
        return !made_of({&c, 1}, "._-");
      },
      '-');
  text = join(words(text, "-"), "-");
  text.erase(0, text.find_first_not_of("._-"));
  return text.empty() ? "default" : text.substr(0, 64);
}

Manifest parse_manifest(std::string_view bytes, const std::string& file, const Vocabulary& known) {
  const Node root = yaml::parse(bytes, file);
  if (!root["format"].empty()) require_format(root["format"].number(), manifest_format, file);
  const Strings row_keys{
      "framework",    "python",    "cuda",           "cudnn",  "driver",  "source",      "components",
      "toolchain",    "jit",       "forward_compat", "pip",    "conda",   "env",         "settings",
      "requirements", "overrides", "constraints",    "as_of",  "indexes", "find_links",  "channels",
      "gpu",          "pypi",      "from_pypi",      "hashes", "prefer",  "python_path", "build_switches"};
  Strings top_keys{"name", "notes",    "matrix",  "build", "format", "platforms",
                   "code", "optional", "relaxed", "base",  "tasks"};
  // Only envforge writes this key, so no message offers it.
  if (root.find("merged_base") != nullptr) top_keys.emplace_back("merged_base");
  top_keys.insert(top_keys.begin() + 1, row_keys.begin(), row_keys.end());
  hint_misplaced_keys(root, known.libraries);
  root.allow_keys(top_keys);

  Manifest manifest{std::string(trim(root.required("name").text())),
                    std::string(trim(root["notes"].text())),
                    {},
                    std::string(bytes)};
  if (!is_valid_name(manifest.name))
    throw root["name"].error(fmt::format("`{}` is not a valid name for an environment", manifest.name),
                             std::string(name_rule));
  manifest.platforms = read_platforms(root["platforms"]);
  manifest.steps = read_steps(root["build"]);
  for (const std::string& path : root["code"].texts())
    manifest.code.push_back(replace_all(trim(path), "\\", "/"));
  manifest.optional = root["optional"].texts();
  if (!root["base"].empty()) manifest.base = Base{replace_all(trim(root["base"].text()), "\\", "/")};
  if (const Node& merged = root["merged_base"]; !merged.empty())
    manifest.base = Base{merged["path"].text(), merged.required("name").text(), merged["manifest"].text(),
                         merged["lock"].text(), merged["pip"].texts(),          merged["steps"].flag()};
  manifest.tasks = read_tasks(root["tasks"]);
  // A layer's tasks may need those of its base.
  if (!manifest.base || manifest.base->is_merged()) require_runnable(manifest.tasks, root["tasks"]);
  manifest.has_requirement_files = !root["requirements"].texts().empty();
  const Request base = read_request(root, {}, known);
  for (const Node& row : root["matrix"].items()) {
    if (manifest.rows.size() == max_rows)
      throw row.error(fmt::format("`matrix` has over {} rows", max_rows),
                      "merge rows: a version range covers many hosts");
    hint_misplaced_keys(row, known.libraries);
    row.allow_keys(row_keys);
    if (!row["requirements"].texts().empty()) manifest.has_requirement_files = true;
    manifest.rows.push_back(read_request(row, base, known));
    add_settings(row["settings"], known.libraries, manifest.rows.back());
  }
  if (manifest.rows.empty()) manifest.rows.push_back(base);
  // Code needs an interpreter, even if it needs no package.
  for (Request& row : manifest.rows)
    row.python_named = row.python_named || (!manifest.code.empty() && !row.wants_python());
  // Last, since each row has its own framework.
  for (Request& row : manifest.rows) add_settings(root["settings"], known.libraries, row);
  return manifest;
}

}  // namespace envforge::manifest
