#include "plan/matrix.h"

#include <fmt/format.h>

#include "os/files.h"
#include "util/yaml_tables.h"

namespace envforge::plan {
namespace {

using yaml::Node;

constexpr unsigned matrix_format = 1;

/// A row, with the keys of its group behind it.
class Row {
 public:
  Row(const Node& own, const Node& group) : own_(own), group_(group) {}
  const Node& operator[](std::string_view key) const {
    return own_.find(key) != nullptr ? own_[key] : group_[key];
  }
  [[nodiscard]] const Node& required(std::string_view key) const {
    const Node& value = (*this)[key];
    return value.items().empty() ? own_.required(key) : value;
  }

 private:
  const Node& own_;
  const Node& group_;
};

std::vector<Row> flatten_groups(const Node& section, Strings keys) {
  keys.insert(keys.end(), {"rows", "source", "sass", "ptx"});
  std::vector<Row> rows;
  for (const Node& group : section.items()) {
    group.allow_keys(keys);
    if (group["rows"].empty()) rows.emplace_back(group, group);
    for (const Node& row : group["rows"].items()) {
      row.allow_keys(keys);
      rows.emplace_back(row, group);
    }
  }
  return rows;
}

std::vector<Version> versions_of(const Node& list) {
  std::vector<Version> versions;
  for (const Node& item : list.items()) versions.push_back(item.version());
  return versions;
}

std::vector<Arch> archs_of(const Node& list) {
  std::vector<Arch> archs;
  for (const Node& item : list.items()) {
    const auto capability = parse_capability(item.text());
    if (!capability)
      throw item.error(fmt::format("`{}` is not a compute capability", item.text()),
                       "write it as in 8.6 or 9.0a");
    archs.push_back({*capability, is_letter(item.text().back()) ? item.text().back() : '\0'});
  }
  return archs;
}

GpuCode code_of(const Row& row) {
  return {archs_of(row.required("sass")), archs_of(row["ptx"])};
}

DriverNeed drivers_of(const Node& pair) {
  const std::vector<Version> versions = versions_of(pair);
  if (versions.empty() || versions.size() > 2)
    throw pair.error("expected a Linux driver and a Windows one", "write them as in [580.65.06, 580]");
  return {versions.front(), versions.back()};
}

std::vector<Problem> problems_of(const Node& list) {
  const std::map<std::string, Problem::Effect> effects{
      {"warn", Problem::Effect::warn},
      {"refuse-without-jit", Problem::Effect::refuse_without_jit},
      {"refuse", Problem::Effect::refuse}};
  std::vector<Problem> problems;
  for (const Node& item : list.items()) {
    item.allow_keys({"gpus", "several_gpus", "cuda", "cudnn", "effect", "cause", "says", "fix", "source"});
    const auto effect = effects.find(item.required("effect").text());
    if (effect == effects.end())
      throw item["effect"].error("unknown effect", "write warn, refuse-without-jit or refuse");
    const auto cause = parse_cause(item.required("cause").text());
    if (!cause) throw item["cause"].error("unknown cause", "see docs/commands.md");
    problems.push_back({item["gpus"].spec(), item["several_gpus"].flag(), item["cuda"].spec(),
                        item["cudnn"].spec(), effect->second, *cause, item.required("says").text(),
                        item["fix"].text()});
  }
  return problems;
}

CudaRow read_cuda(const Row& row) {
  CudaRow cuda{row.required("version").version().first(2),
               {},
               {},
               code_of(row),
               row["from"].texts(),
               row["source"].text()};
  for (const Node& wheel : row["wheels"].entries()) cuda.wheels[wheel.key] = wheel.version();
  cuda.gcc = row["gcc"].version();
  cuda.problems = problems_of(row["problems"]);
  if (!row["floor"].empty()) cuda.floor = drivers_of(row["floor"]);
  for (const Node& release : row.required("releases").entries()) {
    const auto version = Version::parse(release.key);
    if (!version || !version->starts_with(cuda.version)) {
      throw release.error(fmt::format("`{}` is not a release of CUDA {}", release.key, cuda.version.text()),
                          "write it as in 13.0.2");
    }
    cuda.releases[*version] = drivers_of(release);
  }
  if (cuda.releases.empty())
    throw row["releases"].error("`releases` is empty", "add one, as in `13.0.2: [580.95.05, 580]`");
  return cuda;
}

CudnnRow read_cudnn(const Row& row) {
  CudnnRow cudnn{row.required("version").version(),
                 versions_of(row.required("cuda")),
                 {},
                 row["caution"].text(),
                 code_of(row),
                 row["from"].texts(),
                 row["source"].text()};
  for (const Node& driver : row["drivers"].entries())
    cudnn.drivers[Version::leading(driver.key)[0]] = driver.version();
  return cudnn;
}

LibraryRow read_framework(const Row& row, const Libraries& libraries) {
  LibraryRow framework;
  const Library* library = libraries.named(row.required("name").text());
  if (library == nullptr)
    throw row["name"].error(
        fmt::format("unknown framework `{}`", row["name"].text()),
        "describe it under `libraries`, or " + suggest(row["name"].text(), libraries.ids()));
  framework.name = library->id;
  framework.releases = versions_of(row.required("releases"));

  std::ranges::sort(framework.releases);
  framework.build = row["build"].text();
  framework.on_pypi = row["index"].empty();
  if (!framework.on_pypi && (!library->index || framework.build.empty()))
    throw row["index"].error("a row with `index` needs a `build`, and its library needs an `index`",
                             "add them, or remove `index` here");
  if (!framework.build.empty() && !made_of(framework.build, ""))
    throw row["build"].error("`build` is not a plain word", "use letters and digits, as in cu126");
  framework.package = row.required("package").text();
  const std::string& wheels = row["wheels"].text();
  if (!has({"", "fixed", "open"}, wheels))
    throw row["wheels"].error("unknown value for `wheels`", "write fixed or open");
  if (wheels == "fixed") framework.wheels = LibraryRow::Wheels::fixed;
  if (wheels == "open") framework.wheels = LibraryRow::Wheels::open;
  if (!wheels.empty()) framework.with_wheels = row.required("requires").texts();
  framework.bare = (wheels.empty() ? row.required("bare") : row["bare"]).texts();
  framework.python = row.required("python").spec();
  framework.tested_cuda = row["cuda"].version();
  framework.tested_cudnn = row["cudnn"].version();
  framework.cuda = (row["cuda_range"].empty() ? row.required("cuda") : row["cuda_range"]).spec();
  framework.cudnn = (row["cudnn_range"].empty() ? row.required("cudnn") : row["cudnn_range"]).spec();
  framework.code = code_of(row);
  framework.code.partly_native = archs_of(row["partly_native"]);
  if (!row["ptx_driver"].items().empty()) framework.ptx_driver = drivers_of(row["ptx_driver"]);
  framework.problems = problems_of(row["problems"]);
  for (const Arch& arch : archs_of(row["newest_gpu"])) framework.newest_gpu = arch.capability;
  framework.pins = row["pins"].texts();
  framework.source_only = row["source_only"].texts();
  framework.cpu_requirement = row["cpu_requirement"].text();
  framework.xla = row["xla"].flag();
  framework.source = row["source"].text();
  return framework;
}

Component read_component(const Node& row) {
  row.allow_keys(
      {"name", "default", "separate", "since", "libraries", "conda", "nvidia", "wheel", "numbers"});
  Component part{row.required("name").text(), row["default"].flag(),       row["separate"].flag(),
                 row["since"].version(),      row["libraries"].texts(),    row.required("conda").text(),
                 row["nvidia"].text(),        row.required("wheel").text()};
  for (const Node& each : row["numbers"].entries())
    part.numbers[Version::leading(each.key)[0]] = each.version()[0];
  return part;
}

ForwardCompatRow read_forward_compat(const Node& row) {
  row.allow_keys({"version", "driver", "branches", "gpus", "glibc", "source"});
  ForwardCompatRow package{row.required("version").version(),
                           row.required("driver").version(),
                           {},
                           row["gpus"].spec(),
                           row["glibc"].version()};
  for (const Version& branch : versions_of(row.required("branches"))) {
    if (branch.size() != 1 || branch[0] >= package.driver[0])
      throw row["branches"].error(
          fmt::format("`{}` is not a branch before driver {}", branch.text(), package.driver.text()),
          "write older branches, as in [535, 570]");
    package.branches.insert(branch[0]);
  }
  return package;
}

template <class Table>
void put_by_version(Table& table, typename Table::value_type row) {
  std::erase_if(table, [&](const auto& old) { return old.version == row.version; });
  const auto place = std::ranges::find_if(table, [&](const auto& old) { return old.version > row.version; });
  table.insert(place, std::move(row));
}

using LibraryRows = std::vector<LibraryRow>;

LibraryRows read_frameworks(const Node& root, const Libraries& libraries) {
  LibraryRows rows;
  for (const Row& row :
       flatten_groups(root["frameworks"],
                      {"name",          "releases",   "build",       "index", "package",    "requires",
                       "bare",          "wheels",     "python",      "cuda",  "cudnn",      "cuda_range",
                       "cudnn_range",   "pins",       "source_only", "xla",   "newest_gpu", "cpu_requirement",
                       "partly_native", "ptx_driver", "problems"})) {
    rows.push_back(read_framework(row, libraries));
  }
  return rows;
}

LibraryRows overlaid(LibraryRows table, LibraryRows rows) {
  for (LibraryRow& row : rows) {
    for (LibraryRow& old : table) {
      if (old.build != row.build) continue;
      for (const Version& release : row.releases) std::erase(old.releases, release);
    }
    table.push_back(std::move(row));
  }
  std::erase_if(table, [](const LibraryRow& row) { return row.releases.empty(); });
  std::ranges::stable_sort(table, {}, [](const LibraryRow& row) { return row.releases.front(); });
  return table;
}

LibraryRows cpu_rows(const Library& library, const LibraryRows& gpu_rows) {
  LibraryRows rows;
  LibraryRows fallbacks;
  for (LibraryRow row : gpu_rows) {
    const std::string requirement =
        row.cpu_requirement.empty() ? library.cpu_requirement : row.cpu_requirement;
    if (!row.on_pypi || requirement.empty()) continue;
    if (row.bare.empty()) row.bare = row.with_wheels;
    row.wheels = LibraryRow::Wheels::none;
    row.tested_cuda = row.tested_cudnn = {};
    row.build.clear();
    row.xla = false;
    row.on_pypi = !requirement.ends_with("+cpu") || !library.index;
    if (!row.on_pypi) fallbacks.emplace_back(row).on_pypi = true;
    row.build = "cpu";
    row.package = manifest::package_name(requirement);
    // The label of a build on the library's index is added together with the version.
    row.bare.at(0) = row.on_pypi ? requirement : replace_all(requirement, "+cpu", "");
    rows.push_back(std::move(row));
  }
  rows.insert(rows.end(), fallbacks.begin(), fallbacks.end());
  return rows;
}

Node builtin_table(std::string_view name) {
  return yaml::builtin(fmt::format("manifests/matrix/{}.yaml", name));
}

}  // namespace

void Matrix::add(std::string_view bytes, const std::string& file) {
  const Node& root = site_files_.emplace_back(yaml::parse(bytes, file));
  others_ = std::make_shared<OtherPlatforms>();
  const auto platform = root["platform"].empty() ? platform_ : Platform::parse(root["platform"].text());
  if (!platform)
    throw root["platform"].error("unknown platform", suggest(root["platform"].text(), Platform::names()));
  if (platform->is_same_kind(platform_)) return add_with_packages(root);
  // A mistake in the file must show now.
  std::ignore = for_platform(*platform);
}

void Matrix::add_with_packages(const Node& root) {
  add(root);
  PackageFacts more = facts();
  more.add(root);
  facts_ = std::async(std::launch::deferred, [more = std::move(more)] { return more; });
  PackageFamilies families = gpu_packages();
  families.add(root["gpu_packages"]);
  gpu_packages_ = std::async(std::launch::deferred, [families = std::move(families)] { return families; });
  derive_cpu_rows();
}

void Matrix::derive_cpu_rows() {
  for (const auto& [id, rows] : library_rows_)
    cpu_rows_[id] = std::async(std::launch::deferred, [library = libraries.at(id), rows = rows] {
      return cpu_rows(library, rows.get());
    });
  for (const auto& [id, rows] : cpu_sources_)
    cpu_rows_[id] = std::async(std::launch::deferred, cpu_rows, libraries.at(id), rows);
}

void Matrix::add(const Node& root) {
  const std::string& file = *root.file;
  if (!root["format"].empty()) require_format(root["format"].number(), matrix_format, file);
  root.allow_keys({"format",
                   "cuda",
                   "cudnn",
                   "libraries",
                   "frameworks",
                   "components",
                   "python",
                   "gpus",
                   "released",
                   "companions",
                   "wrong_names",
                   "breakages",
                   "older_build_tools",
                   "editable_needs",
                   "download_stubs",
                   "interpreter_packages",
                   "gpu_packages",
                   "platform",
                   "namesakes",
                   "prebuilt",
                   "without_cuda",
                   "optional_cuda",
                   "forward_compat"});
  for (const Node& row : root["forward_compat"].items())
    put_by_version(forward_compat, read_forward_compat(row));
  for (const Row& row :
       flatten_groups(root["cuda"], {"version", "releases", "floor", "from", "wheels", "gcc", "problems"}))
    put_by_version(cuda, read_cuda(row));
  for (const Row& row : flatten_groups(root["cudnn"], {"version", "cuda", "drivers", "caution", "from"}))
    put_by_version(cudnn, read_cudnn(row));
  libraries.add(root["libraries"], (fs::path(".") / file).replace_filename("").string());
  std::map<std::string, LibraryRows> added;
  for (LibraryRow& row : read_frameworks(root, libraries)) added[row.name].push_back(std::move(row));
  for (auto& [name, rows] : added)
    library_rows_[name] = std::async(std::launch::deferred, overlaid, rows_of(name), std::move(rows));
  for (const Node& row : root["components"].items()) {
    Component component = read_component(row);
    std::erase_if(components, [&](const Component& old) { return old.name == component.name; });
    components.push_back(std::move(component));
  }
  if (!root["python"].items().empty()) pythons = versions_of(root["python"]);
  gpus.add(root["gpus"]);
}

manifest::Vocabulary Matrix::vocabulary() const {
  Strings names;
  for (const Component& component : components) names.push_back(component.name);
  return {libraries, names, [this](const std::string& name) {
            const auto is_named = [&](const host::GpuFamily& family) {
              return lower(family.architecture) == name;
            };
            return gpus.find(name) || std::ranges::any_of(gpus.families(), is_named)
                       ? std::nullopt
                       : std::optional(gpus.hint(name));
          }};
}

const LibraryRows& Matrix::rows_of(const std::string& library) const {
  static const LibraryRows none;
  const auto found = library_rows_.find(library);
  return found == library_rows_.end() ? none : found->second.get();
}

const LibraryRows& Matrix::cpu_rows_of(const std::string& library) const {
  return cpu_rows_.contains(library) ? cpu_rows_.at(library).get() : rows_of(library);
}

const LibraryRows& Matrix::usual_rows_of(const std::string& library) const {
  return usual_rows_.contains(library) ? usual_rows_.at(library).get() : rows_of(library);
}

Version Matrix::newest(const std::string& name) const {
  Version version;
  // A release that only this platform lacks is not newer than the tables.
  for (const LibraryRows* rows : {&rows_of(name), &usual_rows_of(name)}) {
    for (const LibraryRow& row : *rows) version = std::max(version, row.releases.back());
  }
  return version;
}

Matrix Matrix::without_index_builds() const {
  Matrix copy = *this;
  copy.has_index_builds_ = false;
  copy.others_ = std::make_shared<OtherPlatforms>();
  for (auto& [name, rows] : copy.library_rows_) {
    rows = std::async(std::launch::deferred, [all = rows] {
      LibraryRows kept = all.get();
      std::erase_if(kept, [](const LibraryRow& row) { return !row.on_pypi; });
      return kept;
    });
  }
  return copy;
}

Matrix builtin_matrix() {
  Matrix matrix;
  for (const char* table : {"cuda", "cudnn", "components", "gpus", "forward_compat"})
    matrix.add(builtin_table(table));
  matrix.libraries = builtin_libraries();
  for (const std::string& id : matrix.libraries.ids()) {
    matrix.library_rows_[id] = std::async(std::launch::deferred, [id] {
      return overlaid({}, read_frameworks(builtin_table(id), builtin_libraries()));
    });
  }
  matrix.derive_cpu_rows();
  matrix.gpu_packages_ = std::async(std::launch::deferred, [] {
    PackageFamilies families;
    families.add(builtin_table("gpu_packages")["gpu_packages"]);
    return families;
  });
  return matrix;
}

bool offers(const Strings& from, std::string_view source, unsigned cuda_major) {
  return std::ranges::any_of(from, [&](std::string_view entry) {
    return entry.starts_with(source) &&
           (entry == source || parse_number(trim(entry.substr(source.size()))) == cuda_major);
  });
}

}  // namespace envforge::plan
