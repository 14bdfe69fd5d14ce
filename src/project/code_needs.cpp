#include "project/code_needs.h"

#include <re2/re2.h>

#include "project/draft.h"
#include "project/formats.h"
#include "project/uv_settings.h"
#include "util/encoding.h"
#include "util/toml_file.h"

namespace envforge::project {

namespace {

using code::Use;
using code::When;

class NeedFinder {
 public:
  NeedFinder(const ProjectFacts& project, const code::Tables& tables, const plan::Matrix& matrix,
             Discovered& discovered)
      : project_(project), tables_(tables), matrix_(matrix), discovered_(discovered) {}

  CodeNeeds run() {
    read_install_commands(project_.readme, folder_, of_readme_);
    if (discovered_.taken == project_.readme.file) drop_own_package();
    note_listed();
    choose_frameworks();
    add_project_itself();
    std::set<std::string> off_path;
    for (const Use& use : project_.code.uses) {
      const bool is_needed = use.when == When::at_start && use.unless.empty();
      if (use.kind == Use::Kind::program) add_program(use.name, use.sentence());
      if (is_needed && use.kind == Use::Kind::import) add_package_for(use);
      if (is_needed && use.kind == Use::Kind::built) add_folder(use.folder, false, use.sentence());
      if (is_needed && use.kind == Use::Kind::own_module && !is_installed(use.folder) &&
          off_path.insert(use.folder).second)
        needs_.amendments.push_back({"python_path", item_for_folder(use.folder, false), use.sentence()});
      needs_.shows_gpu_use =
          needs_.shows_gpu_use || (use.kind != Use::Kind::source && contains(lower(use.name), "cuda"));
    }

    for (const std::string& word : project_.readme.system_packages()) {
      if (tables_.programs.contains(word)) add_program(word, "the README installs it");
    }
    needs_.shows_gpu_use = needs_.shows_gpu_use || project_.tree.has_cuda_code();
    name_the_rest();
    return std::move(needs_);
  }

 private:
  /// `pip install NAME` in the README of NAME is for those who have not cloned it.
  void drop_own_package() {
    Strings own{manifest::package_name(folder_.filename().string())};
    for (const char* name : {"pyproject.toml", "setup.cfg", "setup.py"}) {
      std::string written;
      if (RE2::PartialMatch(as_utf8(try_read_file(folder_ / name).value_or("")),
                            R"(\bname *= *["']?([\w.-]+))", &written))
        own.push_back(manifest::package_name(written));
    }
    if (!has(project_.tree.installable(), "")) return;
    std::erase_if(found_.pip, [&](const manifest::Requirement& each) {
      return each.location == folder_ || has(own, each.name);
    });
  }

  void note_listed() {
    const Draft draft = make_draft(found_, matrix_);
    for (const manifest::Requirement& each : draft.pip) {
      listed_.insert(each.name);
      if (const plan::PackageFamily* family = matrix_.gpu_packages().find(each.name))
        listed_.insert(manifest::package_name(code::top_level(family->module)));
      // A repository or a folder is often named as its package is.
      if (const auto place = manifest::parse_location(each.location))
        listed_.insert(manifest::package_name(fs::path(place->address).stem().string()));
    }
    for (const auto& each : draft.conda) listed_.insert(each.first);
    frameworks_ = draft.further_frameworks;
    if (!draft.framework.empty()) frameworks_.push_back({draft.framework, draft.framework_version});
    for (const manifest::Framework& each : frameworks_)
      listed_.insert(matrix_.libraries.at(each.id).packages.at(0));
  }

  /// A README is seldom brought up to date, and an old framework does not go with packages from years later.
  [[nodiscard]] std::map<std::string, Version> recent_stated_versions() const {
    std::map<std::string, Version> stated = project_.readme.stated_versions(matrix_.libraries);
    const auto is_stale = [&](const auto& each) {
      const auto& [part, version] = each;
      const auto date = matrix_.facts().release_date(part, version);
      return date && project_.as_of &&
             *project_.as_of - *date > std::chrono::days(part == "python" ? 4 * 365 : 550);
    };
    if (std::erase_if(stated, is_stale) > 0) stated.erase("cuda");
    return stated;
  }

  void choose_frameworks() {
    std::size_t most = 0;
    const std::map<std::string, Version> stated = recent_stated_versions();
    for (const Library& library : matrix_.libraries.all()) {
      const auto first = std::ranges::find_if(project_.code.uses, [&](const Use& use) {
        return use.when == When::at_start && use.unless.empty() &&
               code::is_part_of(use.name, library.module) && use.kind == Use::Kind::import;
      });
      const auto listed = std::ranges::find(frameworks_, library.id, &manifest::Framework::id);
      if (stated.contains(library.id) && (first != project_.code.uses.end() || listed != frameworks_.end()))
        found_.preferred.emplace(library.id, stated.at(library.id));
      if (first == project_.code.uses.end()) continue;
      const std::size_t count = project_.code.importers.at(library.module);
      listed_.insert(library.packages.at(0));
      if (count > most) needs_.framework = library.id;
      most = std::max(most, count);
      const VersionSpec versions = listed == frameworks_.end() ? VersionSpec() : listed->version;
      if (listed == frameworks_.end()) framework_reasons_.push_back(first->sentence());
      const std::string older = older_major(library, versions);
      const bool is_in_pip = std::ranges::any_of(
          found_.pip, [&](const manifest::Requirement& each) { return has(library.packages, each.name); });
      if (!older.empty() || (listed == frameworks_.end() && !is_in_pip))
        found_.pip.push_back({library.packages.at(0), {}, older});
    }
    if (needs_.framework.empty() && frameworks_.empty()) take_framework_of_side_scripts();
    for (const char* part : {"python", "cuda"}) {
      if (stated.contains(part)) found_.preferred.emplace(part, stated.at(part));
    }
    if (!framework_reasons_.empty())
      needs_.amendments.push_back({"framework", "", join(framework_reasons_, "; ")});
  }

  /// Some projects are started by another package's command, so that no start leads to their models.
  void take_framework_of_side_scripts() {
    for (const Use& use : project_.code.side_imports) {
      const auto library =
          std::ranges::find(matrix_.libraries.all(), code::top_level(use.name), &Library::module);
      if (library == matrix_.libraries.all().end() || !use.is_in_side_script) continue;
      needs_.framework = library->id;
      listed_.insert(library->packages.at(0));
      found_.pip.push_back({library->packages.at(0)});
      return framework_reasons_.push_back(use.sentence());
    }
  }

  /// The bound that keeps a framework at the major version that the code was written for.
  std::string older_major(const Library& library, const VersionSpec& versions) {
    for (const code::Removal& removal : tables_.removals) {
      if (!removal.is_whole_rewrite || !has(library.packages, removal.needs.name)) continue;
      const Version next = removal.needs.spec().clauses().at(0).version;
      const Version lowest = versions.lowest();
      const bool is_settled = !lowest.empty() && (lowest >= next || !versions.admits(next));
      const Use* sign =
          is_settled ? nullptr : code::sign_of_older_major(project_.code, removal, !lowest.empty());
      if (sign == nullptr) continue;
      framework_reasons_.push_back(sign->sentence());
      return removal.needs.versions;
    }
    return {};
  }

  [[nodiscard]] bool is_buildable() const try {
    if (is_file(folder_ / "setup.py")) return true;
    const yaml::Node root = parse_toml(
        decode_foreign_text(read_file(folder_ / "pyproject.toml"), "pyproject.toml"), "pyproject.toml");
    return (!root["build-system"].empty() || !root["project"]["scripts"].empty()) &&
           root["tool"]["poetry"]["package-mode"].text() != "false" &&
           root["tool"]["uv"]["package"].text() != "false";
  } catch (const Error&) {
    return false;
  }

  [[nodiscard]] std::string reason_to_install() const {
    if (project_.readme.installs_project()) return "the README installs the project";
    if (project_.starts.has_console_scripts) return "the project has commands of its own";
    for (const Use& use : project_.code.uses) {
      const bool is_off_path = use.kind == Use::Kind::own_module && has({"", "src"}, use.folder);
      if (is_off_path || use.kind == Use::Kind::absent ||
          (use.kind == Use::Kind::built && use.folder.empty()))
        return use.sentence();
    }
    if (contains(try_read_file(folder_ / "setup.py").value_or(""), "Extension"))
      return "its setup.py compiles a module";
    const bool is_package =
        has({"", project_.readme.file, "setup.py", "setup.cfg", "pyproject.toml", "uv.lock", "poetry.lock"},
            discovered_.taken);
    return is_package || project_.tree.has_folder("src") ? "the project is a package" : "";
  }

  void add_project_itself() {
    if (const std::string reason = is_buildable() ? reason_to_install() : ""; !reason.empty())
      add_folder("", true, reason);
    for (const Use& use : project_.code.uses) {
      const std::string above = use.folder.ends_with("/src") ? code::folder_of(use.folder) : use.folder;
      if (use.kind == Use::Kind::own_module && !above.empty() && has(project_.tree.installable(), above))
        add_folder(above, true, use.sentence());
    }
  }

  [[nodiscard]] bool is_installed(const std::string& folder) const {
    const fs::path path = real_path(folder_ / folder);
    return std::ranges::any_of(found_.pip, [&](const manifest::Requirement& each) {
      return each.location == path || (path.filename() == "src" && each.location == path.parent_path());
    });
  }

  void add_folder(const std::string& folder, bool is_editable, const std::string& reason) {
    const std::size_t before = found_.pip.size();
    if (!is_installed(folder)) found_.add_requirement(item_for_folder(folder, is_editable), folder_);
    if (found_.pip.size() == before) return;
    follow_folders(found_);
    found_.places.end_install({});
    needs_.amendments.push_back({"pip", found_.pip[before].text(), reason, true});
  }

  void add_program(const std::string& program, const std::string& reason) {
    const std::string& package = tables_.programs.at(program);
    if (!listed_.insert(package).second) return;
    found_.conda.push_back(found_.has_own_channels() ? "conda-forge::" + package : package);
    needs_.amendments.push_back({"conda", found_.conda.back(), reason});
  }

  [[nodiscard]] bool is_supplied(const Use& use) const {
    const Strings packages = tables_.packages_with(use.name);
    return tables_.is_standard(use.name) ||
           listed_.contains(manifest::package_name(code::top_level(use.name))) ||
           std::ranges::any_of(packages, [&](const std::string& name) { return listed_.contains(name); });
  }

  /// The package for an import: as the README or a lock has it, or else from the table. The project's authors
  /// may name a package after its module, which envforge itself never does.
  [[nodiscard]] std::optional<manifest::Requirement> package_for(const Use& use) const {
    Strings names = packages_for(use.name, tables_, matrix_);
    std::optional<manifest::Requirement> first =
        names.empty() ? std::nullopt : std::optional(manifest::Requirement{names[0]});
    manifest::Requirements written = pins_;
    std::erase_if(written, [&](const manifest::Requirement& each) { return !has(names, each.name); });
    written.insert(written.begin(), of_readme_.pip.begin(), of_readme_.pip.end());
    if (names.empty()) names.push_back(manifest::package_name(code::top_level(use.name)));
    for (const manifest::Requirement& each : found_.constraints) {
      if (has(names, each.name) && first) return manifest::Requirement{each.name};
    }
    for (const manifest::Requirement& each : of_readme_.places.empty() ? written : manifest::Requirements()) {
      const auto place = manifest::parse_location(each.location);
      const std::string name = each.name.empty() && place
                                   ? manifest::package_name(fs::path(place->address).stem().string())
                                   : each.name;
      // An index has what a repository has, and needs no build.
      if (has(names, name) && (each.location.empty() || !first) && !contains(each.versions, "+")) return each;
    }
    return first;
  }

  void add_package_for(const Use& use) {
    if (is_supplied(use)) return;
    const std::optional<manifest::Requirement> package = package_for(use);
    if (!package) return keep_conda_package(use);
    if (matrix_.libraries.has_package(package->name) ||
        found_.names.listed("provided_by_pip", package->name) || found_.places.is_without_pypi() ||
        has({"pip", "setuptools", "triton"}, package->name))
      return;
    listed_.insert(package->name.empty() ? manifest::package_name(code::top_level(use.name)) : package->name);
    found_.pip.push_back(*package);
    needs_.amendments.push_back(
        {"pip", package->text(), use.sentence(),
         !tables_.has_package(package->name) || tables_.has_only_source(package->name)});
  }

  /// An export's packages that PyPI is not known to have are left out, unless the code imports one.
  void keep_conda_package(const Use& use) {
    for (const std::string& spec : Strings(found_.conda)) {
      const Strings parts = words(std::string(manifest::without_channel(spec)), "= ");
      if (parts.size() < 3 ||
          manifest::package_name(parts[0]) != manifest::package_name(code::top_level(use.name)))
        continue;
      listed_.insert(manifest::package_name(parts[0]));
      found_.conda.push_back(parts[0] + "=" + parts[1]);
      needs_.amendments.push_back({"conda", found_.conda.back(), use.sentence()});
    }
  }

  void name_the_rest() {
    for (const std::string& file : project_.code.passed_over)
      found_.left.push_back(file + ", so some imports may be missing");
    Strings unknown;
    for (const Use& use : project_.code.side_imports) {
      const std::string what =
          fmt::format("{}, which only {} imports", code::top_level(use.name), use.place());
      const Strings packages = packages_for(use.name, tables_, matrix_);
      if (use.kind == Use::Kind::built) {
        if (!is_installed(use.folder))
          found_.leave(what, fmt::format("`envforge add {}` builds it",
                                         typed_path(item_for_folder(use.folder, false))));
      } else if (is_supplied(use) || tables_.removal_of(use.name) != nullptr) {
        continue;
      } else if (packages.empty()) {
        unknown.push_back(fmt::format("{} ({})", code::top_level(use.name), use.place()));
      } else {
        found_.leave(what, fmt::format("`envforge add {}` adds it", packages[0]));
      }
    }
    if (!unknown.empty())
      found_.leave(
          join(unknown, ", "),
          "the main scripts do not need these modules, and envforge does not know which packages have them");
  }

  const ProjectFacts& project_;
  const code::Tables& tables_;
  const plan::Matrix& matrix_;
  Discovered& discovered_;
  Dependencies& found_ = discovered_.dependencies;
  const fs::path& folder_ = project_.tree.root();
  manifest::Requirements pins_ = project_.readme.pins();
  Dependencies of_readme_;
  std::set<std::string> listed_;
  std::vector<manifest::Framework> frameworks_;  ///< those that the project's files lead to
  Strings framework_reasons_;
  CodeNeeds needs_;
};

}  // namespace

Strings packages_for(const std::string& name, const code::Tables& tables, const plan::Matrix& matrix) {
  Strings packages = tables.packages_with(name);
  for (const Library& library : matrix.libraries.all()) {
    if (code::is_part_of(name, library.module)) return {library.packages.at(0)};
  }
  for (const plan::PackageFamily& family : matrix.gpu_packages().all()) {
    if (packages.empty() && !family.module.empty() && code::is_part_of(name, family.module))
      packages.push_back(family.name);
  }
  return packages;
}

std::string item_for_folder(const std::string& folder, bool is_editable) {
  return (is_editable ? "-e " : "") + (folder.empty() ? "." : "./" + folder);
}

CodeNeeds add_code_needs(const ProjectFacts& project, const code::Tables& tables, const plan::Matrix& matrix,
                         Discovered& discovered) {
  return NeedFinder(project, tables, matrix, discovered).run();
}

}  // namespace envforge::project
