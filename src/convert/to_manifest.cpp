#include "convert/to_manifest.h"

#include <fmt/format.h>

#include "manifest/requirement.h"
#include "plan/planner.h"
#include "util/yaml_tables.h"

namespace envforge::convert {
namespace {

struct PackageSpec {
  std::string name;      ///< in normal form
  std::string versions;  ///< as pip writes them: "==1.2.*", ">=1,<2"
  std::string build;
  std::string text;
};

/// conda writes name=1.2, name=1.2.3=build, "name 1.2 build" and name>=1.2.
PackageSpec from_conda(const std::string& spec) {
  const auto end = std::min(spec.find_first_of(" <>=!~"), spec.size());
  PackageSpec package{spec.starts_with('_') ? spec.substr(0, end) : manifest::package_name(spec), "", "",
                      spec};
  const std::string rest(trim(spec.substr(end)));
  if (rest.find_first_of("<>!~") != std::string::npos) {
    package.versions = replace_all(rest, " ", "");
  } else if (const Strings parts = words(rest, "= "); !parts.empty() && parts[0] != "*") {
    const bool exact = parts.size() > 1 || rest.starts_with("==") || parts[0].ends_with('*');
    package.versions = "==" + parts[0] + (exact ? "" : ".*");
    if (parts.size() > 1) package.build = parts[1];
    package.text = spec.substr(0, end) + "=" + parts[0];
  }
  return package;
}

PackageSpec from_pip(const std::string& requirement) {
  const std::string plain = requirement.substr(0, requirement.find(';'));
  const auto start = std::min(plain.find_first_of("<>=!~"), plain.size());
  const auto plus = std::min(plain.find('+'), plain.size());
  PackageSpec package{manifest::package_name(requirement),
                      replace_all(plain.substr(start, plus - start), " ", ""), "", requirement};
  if (plus < plain.size()) {
    package.build = trim(plain.substr(plus + 1));
    package.text = requirement.substr(0, plus) + requirement.substr(plain.size());
  }
  return package;
}

/// A manifest's form: 2.5.0 for ==2.5.0.post1, with at most `parts` numbers.
std::string key_value(const std::string& versions, std::size_t parts = 6) {
  if (versions.starts_with("==") && !contains(versions, ","))
    return Version::leading(versions.substr(2)).first(parts).text();
  return VersionSpec::parse(versions) ? versions : "";
}

class ManifestDraft {
 public:
  ManifestDraft(const ImportedFile& input, const plan::Matrix& matrix)
      : matrix_(matrix), left_(input.left), names_(yaml::builtin("manifests/import/names.yaml")) {
    lift_build(input.cuda_build);
    std::vector<std::pair<PackageSpec, bool>> specs;
    for (const ImportedPackage& mention : input.packages)
      specs.emplace_back(mention.from_conda ? from_conda(mention.text) : from_pip(mention.text),
                         mention.from_conda);
    // One framework may depend on another, which then is not the one that the project uses.
    for (const auto& each : specs) {
      const std::string framework = framework_of(each.first);
      if (!framework.empty() &&
          (framework_.empty() || has(matrix_.libraries.at(framework).brings, framework_)))
        framework_ = framework;
    }
    for (const auto& [package, conda] : specs) {
      if (!lift_key(package)) add(package, conda);
    }
    if (!provided_.empty())
      left_.push_back(join(provided_, ", ") +
                      ": they come with Python, the framework or CUDA, or are Windows's own");
    if (!native_.empty())
      left_.push_back(join(native_, ", ") +
                      ": libraries that other packages brought; list any that you use under `conda`");
  }

  [[nodiscard]] const Strings& left() const { return left_; }
  [[nodiscard]] bool empty() const {
    return framework_.empty() && keys_.empty() && pip_.empty() && conda_.empty();
  }

  /// A frozen version that the tables know to break the framework would only make the lock fail.
  void drop_contradictions(const Strings& pins) {
    for (const std::string& pin : pins) {
      const auto found = pip_.find(manifest::package_name(pin));
      if (found == pip_.end() || !contains(found->second, "==")) continue;
      if (manifest::package_versions(pin).overlaps(manifest::package_versions(found->second).lowest()))
        continue;
      left_.push_back(fmt::format("{}: the framework is held to {}", found->second, pin));
      pip_.erase(found);
    }
  }

  [[nodiscard]] std::string format(const std::string& name,
                                   const std::map<std::string, std::string>& variables) const {
    std::string text = "name: " + yaml::quote(name) + "\n";
    if (!framework_.empty()) text += fmt::format("framework: {}\n", trim(framework_ + " " + version_));
    for (const char* key : {"python", "cuda", "cudnn"}) {
      if (keys_.contains(key)) text += fmt::format("{}: \"{}\"\n", key, keys_.at(key).second);
    }
    if (toolchain_) text += "toolchain: true\n";
    if (nccl_) text += "components: [nccl]\n";
    for (const auto& [key, packages] : {std::pair{"pip", &pip_}, {"conda", &conda_}}) {
      if (!packages->empty()) text += fmt::format("{}:\n", key);
      for (const auto& entry : *packages) text += "  - " + yaml::quote(entry.second) + "\n";
    }
    if (!variables.empty()) text += "env:\n";
    for (const auto& [variable, value] : variables)
      text += fmt::format("  {}: {}\n", variable, yaml::quote(value));
    return text;
  }

 private:
  [[nodiscard]] std::string framework_of(const PackageSpec& package) const {
    for (const Library& library : matrix_.libraries.all()) {
      if (has(library.packages, package.name) || has(library.conda_packages, package.name)) return library.id;
    }
    return {};
  }

  /// Whether the framework works only with the CUDA and cuDNN wheels that it pins.
  [[nodiscard]] bool framework_pins_cuda() const {
    return !framework_.empty() &&
           std::ranges::all_of(matrix_.rows_of(framework_),
                               [](const plan::LibraryRow& row) { return row.bare.empty(); });
  }

  /// Whether the framework compiles at run time. Such a project installs nvcc for its ptxas, which envforge
  /// adds anyway.
  [[nodiscard]] bool framework_uses_xla() const {
    return std::ranges::any_of(matrix_.rows_of(framework_), &plan::LibraryRow::xla);
  }

  [[nodiscard]] bool listed(const char* list, const std::string& name) const {
    return std::ranges::any_of(names_[list].texts(), [&](const std::string& item) {
      return item.ends_with('*') ? name.starts_with(item.substr(0, item.size() - 1)) : name == item;
    });
  }

  /// What is asked for outright outranks what a build's name implies.
  void set(const std::string& key, const std::string& value, int rank) {
    if (!value.empty() && (!keys_.contains(key) || keys_[key].first <= rank)) keys_[key] = {rank, value};
  }

  void lift_build(const std::string& build) {
    if (build.size() == 5 && build.starts_with("cu1") && parse_number(build.substr(2)))
      set("cuda", build.substr(2, 2) + "." + build.substr(4), 1);
  }

  bool lift_key(const PackageSpec& package) {
    const std::string& name = package.name;
    if (!framework_.empty() && framework_of(package) == framework_) {
      if (!package.versions.empty() || !listed("provided", name)) version_ = key_value(package.versions);
      lift_build(package.build);
      if (const auto extra = package.text.find("[cuda1"); extra != std::string::npos)
        set("cuda", package.text.substr(extra + 5, 2), 0);
      if (name.ends_with("-cpu") || package.build == "cpu")
        left_.push_back(package.text + ": a GPU build takes the place of this CPU one");
    } else if (name == "python") {
      set("python",
          key_value(package.versions, package.build.empty() ? 3 : 2).empty()
              ? "3"
              : key_value(package.versions, package.build.empty() ? 3 : 2),
          package.versions.empty() ? 0 : 2);
    } else if (listed("cuda", name)) {
      // A framework's own wheels fix the patch release.
      set("cuda",
          key_value(package.versions,
                    framework_pins_cuda() || name != "cudatoolkit" || !package.build.empty() ? 2 : 3),
          2);
      toolchain_ = toolchain_ || name == "cudatoolkit-dev";
    } else if (name.starts_with("nvidia-cuda-runtime")) {
      set("cuda", key_value(package.versions, 2), 1);
    } else if (name == "cudnn" || name.starts_with("nvidia-cudnn-cu")) {
      if (framework_pins_cuda()) {
        provided_.push_back(name);
      } else {
        set("cudnn", key_value(package.versions, name == "cudnn" && package.build.empty() ? 4 : 2), 2);
      }
    } else if (name == "nccl" || (name == "cuda-nvcc" && !framework_uses_xla())) {
      (name == "nccl" ? nccl_ : toolchain_) = true;
    } else {
      return false;
    }
    return true;
  }

  void add(const PackageSpec& package, bool conda) {
    const std::string& renamed = names_["renamed"][package.name].text();
    // An exact build of the interpreter's own package is no wish; `tzdata` from pip is.
    if (listed("provided", package.name) && (conda || !has({"tzdata", "zstd"}, package.name))) {
      if (!has(provided_, package.name)) provided_.push_back(package.name);
    } else if (!conda) {
      pip_[package.name] = package.text;
      conda_.erase(package.name);
    } else if (package.build.starts_with("py") || !renamed.empty() || listed("python", package.name)) {
      const std::string name = renamed.empty() ? package.name : renamed;
      // PyPI's OpenCV has a fourth number.
      pip_[name] = name + package.versions + (name == "opencv-python" && !package.build.empty() ? ".*" : "");
    } else if (package.build.empty() || listed("programs", package.name)) {
      conda_[package.name] = package.text;
    } else {
      native_.push_back(package.name);
    }
  }

  const plan::Matrix& matrix_;
  Strings left_;
  yaml::Node names_;
  std::string framework_;
  std::string version_;
  std::map<std::string, std::pair<int, std::string>> keys_;
  std::map<std::string, std::string> pip_;
  std::map<std::string, std::string> conda_;
  Strings provided_;
  Strings native_;
  bool toolchain_ = false;
  bool nccl_ = false;
};

}  // namespace

Imported to_manifest(const ImportedFile& input, const std::string& name, const plan::Matrix& matrix) {
  ManifestDraft draft(input, matrix);
  if (draft.empty()) return {"", draft.left(), {}};
  const manifest::Manifest manifest = manifest::parse_manifest(draft.format(name, input.variables),
                                                               "the imported manifest", matrix.vocabulary());
  const plan::HostPlan plan = plan::make_plan(matrix, manifest, {host::Host()}).hosts.at(0);
  const plan::LibraryRow* row = plan.choice ? plan::look_up(matrix, plan.choice->stack).framework() : nullptr;
  if (row != nullptr) draft.drop_contradictions(row->pins);
  return {draft.format(name, input.variables), draft.left(), plan.choice ? Findings() : plan.findings};
}

}  // namespace envforge::convert
