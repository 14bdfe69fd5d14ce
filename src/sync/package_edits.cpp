#include "sync/package_edits.h"

#include <fmt/format.h>

#include "manifest/editor.h"
#include "manifest/location.h"
#include "project/requirements_key.h"

namespace envforge {

namespace {

using manifest::Requirement;

class EditPlanner {
 public:
  EditPlanner(const ProjectState& project, const plan::Matrix& matrix)
      : project_(project), matrix_(matrix), editor_(project.bytes, project.path) {}

  void add(const std::string& typed) {
    Requirement wanted = read(typed);
    if (manifest::may_name_a_file(typed) && is_file(typed))
      throw bad_input(fmt::format("{} is a file, and not a package", typed),
                      "name it under `requirements` in the manifest");
    if (const std::string fault = manifest::fault_in_versions(wanted.versions); !fault.empty())
      throw bad_input(fmt::format("`{}` has versions that pip and uv refuse: {}", typed, fault),
                      "write them as in 'numpy>=1.20,<2' or 'numpy==1.26.*'");
    if (wanted.location.empty()) wanted.name = name_in(wanted);
    const auto by_hand = std::ranges::find(project_.by_hand, wanted.name, &PackageChange::name);
    if (by_hand != project_.by_hand.end() && !by_hand->installed.empty() && wanted.location.empty())
      adopt(*by_hand, wanted);
    editor_.put_item(
        "pip",
        [&](const std::string& item) {
          return is_same_package(item, wanted) && parse(item).marker == wanted.marker;
        },
        [&](const std::string& item) { return item.empty() ? wanted.text() : merged(item, wanted); });
    added_.push_back(wanted);
  }

  void add_conda(const std::string& spec) {
    if (!manifest::is_conda_spec(spec))
      throw bad_input(fmt::format("`{}` is not a conda package", spec),
                      "write a name, with a version if you like, as in ffmpeg=6");
    const std::string name = manifest::conda_name(spec);
    editor_.put_item(
        "conda", [&](const std::string& item) { return manifest::conda_name(item) == name; },
        [&](const std::string& item) { return spec == name && !item.empty() ? item : spec; });
  }

  void drop(const std::string& typed, bool only_conda) {
    const Requirement unwanted = only_conda ? Requirement{manifest::conda_name(typed)} : read(typed);
    const bool was_listed =
        (!only_conda &&
         editor_.remove_items("pip",
                              [&](const std::string& item) { return is_same_package(item, unwanted); })) ||
        editor_.remove_items("conda", [&](const std::string& item) { return is_conda_package(item, typed); });
    const bool is_by_hand =
        std::ranges::find(project_.by_hand, unwanted.name, &PackageChange::name) != project_.by_hand.end();
    if (is_by_hand) result_.dropped_by_hand.push_back(unwanted.name);
    const bool is_named_twice = std::ranges::find(dropped_, unwanted) != dropped_.end();
    if (!was_listed && !is_by_hand && !is_named_twice && !is_asked_for(project_.manifest, unwanted))
      throw not_listed(typed, unwanted.name);
    if (was_listed || !is_by_hand) dropped_.push_back(unwanted);
  }

  void update(const std::string& typed) {
    const bool is_conda = std::ranges::any_of(project_.manifest.rows, [&](const manifest::Request& row) {
      return std::ranges::any_of(row.conda,
                                 [&](const std::string& item) { return is_conda_package(item, typed); });
    });
    const Requirement wanted = is_conda ? Requirement{manifest::conda_name(typed)} : read(typed);
    const Strings known = locked_names();
    if (!has(known, wanted.name) && !has(known, typed) && matrix_.libraries.named(wanted.name) == nullptr &&
        !is_asked_for(project_.manifest, wanted))
      throw bad_input(fmt::format("the lock has no package `{}`", redact(typed)),
                      did_you_mean(wanted.name, known) + "`envforge add` installs a new one");
    result_.relocking.raise.push_back(wanted.name);
    // A GPU package is locked under the name of its build, such as cupy-cuda12x.
    for (const std::string& name : known) {
      const plan::PackageFamily* family = matrix_.gpu_packages().find(name);
      if (family != nullptr && family == matrix_.gpu_packages().find(wanted.name))
        result_.relocking.raise.push_back(name);
    }
    if (is_conda && typed != wanted.name) add_conda(typed);
    if (!wanted.versions.empty() || !wanted.extras.empty()) add(typed);
  }

  void amend(const manifest::Amendment& amendment) { editor_.amend(amendment); }

  PlannedEdit finish(bool raise_all) {
    result_.relocking.raise_all = raise_all;
    result_.relocking.names_remarks = false;
    const manifest::Manifest after = project::parse_with_requirements(editor_.text(), project_.path, matrix_);
    const manifest::Manifest alone =
        manifest::parse_manifest(editor_.text(), project_.path, matrix_.vocabulary());
    for (const Requirement& unwanted : dropped_) {
      if (is_asked_for(alone, unwanted))
        throw bad_input(
            fmt::format("{} is formatted in a way that envforge cannot edit safely", project_.path.string()),
            fmt::format("take {} out of `pip` by hand, and run `envforge create`", redact(unwanted.text())));
      if (after.base && is_asked_for(after, unwanted) &&
          std::ranges::none_of(after.base->own_pip,
                               [&](const std::string& item) { return is_same_package(item, unwanted); })) {
        if (after.base->own_pip != project_.manifest.base.value().own_pip) continue;
        throw bad_input(fmt::format("{} comes from the base, {}, and a layer cannot take a package away",
                                    redact(unwanted.text()), after.base->name),
                        "drop it in the base's folder; `envforge add` here can give it another version");
      }
      if (is_asked_for(after, unwanted))
        throw bad_input(
            fmt::format("{} is asked for in a file under `requirements`, which envforge does not edit",
                        redact(unwanted.text())),
            "take it out there, and run `envforge create`");
    }
    for (const Requirement& wanted : added_) {
      const auto lists_it = [&](const manifest::Request& row) {
        return std::ranges::any_of(row.pip,
                                   [&](const std::string& item) { return is_same_package(item, wanted); });
      };
      if (!std::ranges::all_of(after.rows, lists_it))
        throw bad_input(
            fmt::format("{} is formatted in a way that envforge cannot edit safely", project_.path.string()),
            fmt::format("put {} under `pip` by hand", redact(wanted.text())));
    }
    describe_edits(after);
    result_.manifest_text = editor_.text() == manifest::Editor(project_.bytes, project_.path).text()
                                ? project_.bytes
                                : editor_.text();
    return result_;
  }

 private:
  static Requirement parse(const std::string& item) {
    return manifest::parse_requirement(item).value_or(Requirement());
  }

  static bool is_conda_package(const std::string& item, const std::string& typed) {
    return manifest::package_name(manifest::conda_name(item)) ==
           manifest::package_name(manifest::conda_name(typed));
  }

  static std::string did_you_mean(const std::string& name, const Strings& known) {
    const auto near = std::ranges::find_if(known, [&](const std::string& each) {
      return edit_distance(name, each) <= (name.size() > 4 ? 2U : 1U);
    });
    return near == known.end() ? "" : fmt::format("did you mean `{}`? ", *near);
  }

  /// A path in a manifest starts at the manifest's folder, and one that is typed at the current folder.
  [[nodiscard]] std::string from_project(const fs::path& path) const {
    const fs::path folder = real_path(absolute_path(project_.path).parent_path());
    if (path.is_absolute() && !is_within(real_path(path), folder)) return path;
    const std::string relative = real_path(path).lexically_relative(folder);
    return relative.starts_with('.') ? relative : "./" + relative;
  }

  [[nodiscard]] Requirement read(const std::string& typed) const {
    std::optional<Requirement> requirement = manifest::parse_requirement(typed);
    if (!requirement)
      throw bad_input(fmt::format("`{}` is not a package", redact(typed)),
                      "write it as in six, 'numpy<2', numpy==1.26.4, -e . or 'NAME @ git+URL'; for a conda "
                      "package, add --conda");
    const auto place =
        requirement->location.empty() ? std::nullopt : manifest::parse_location(requirement->location);
    if (place && place->kind == manifest::Location::Kind::path)
      requirement->location = from_project(place->address);
    return *requirement;
  }

  /// The name of the package that an item means, if it gives one or the lock knows it by its place.
  [[nodiscard]] std::string name_in(const Requirement& item) const {
    const auto place = item.name.empty() ? manifest::parse_location(item.location) : std::nullopt;
    for (const lock::Entry& entry : place ? project_.lock.entries : std::vector<lock::Entry>()) {
      for (const Package& package : entry.python) {
        const auto* local = std::get_if<LocalPath>(&package.origin);
        if (local != nullptr ? local->path == place->address
                             : package.is_direct() && contains(package.requirement(), redact(place->address)))
          return package.name;
      }
    }
    const std::string right = value_of(matrix_.facts().wrong_names, item.name);
    return right.empty() ? item.name : right;
  }

  [[nodiscard]] bool is_same_package(const std::string& item, const Requirement& other) const {
    const Requirement listed = parse(item);
    if (!other.location.empty() && (fs::path(listed.location) / "").lexically_normal() ==
                                       (fs::path(other.location) / "").lexically_normal())
      return true;
    return !name_in(listed).empty() && name_in(listed) == name_in(other);
  }

  [[nodiscard]] bool is_asked_for(const manifest::Manifest& manifest, const Requirement& package) const {
    return std::ranges::any_of(manifest.rows, [&](const manifest::Request& row) {
      return std::ranges::any_of(row.pip,
                                 [&](const std::string& item) { return is_same_package(item, package); });
    });
  }

  /// What the user leaves open stays as the manifest has it.
  static std::string merged(const std::string& item, Requirement wanted) {
    const Requirement listed = parse(item);
    for (const std::string& extra : listed.extras) {
      if (!has(wanted.extras, extra)) wanted.extras.push_back(extra);
    }
    if (wanted.versions.empty() && wanted.location.empty())
      wanted = {listed.name, wanted.extras, listed.versions, listed.location, listed.editable, listed.marker};
    return wanted == listed ? item : wanted.text();
  }

  /// The lock takes the versions that the user has been working with, also those of what the package has
  /// brought.
  void adopt(const PackageChange& package, Requirement& wanted) {
    const Requirement installed = read(replace_all(package.requirement, "-e file://", "-e "));
    if (!installed.location.empty() && wanted.versions.empty())
      wanted = {installed.name, wanted.extras, "", installed.location, installed.editable, wanted.marker};
    for (const PackageChange& each : project_.by_hand) {
      const bool is_wanted = each.name == package.name || !each.breaks_lock();
      Packages& adopted = result_.relocking.adopted;
      if (is_wanted && each.requirement == each.name + "==" + each.installed && is_digit(each.installed[0]) &&
          std::ranges::find(adopted, each.name, &Package::name) == adopted.end())
        adopted.push_back({each.name, each.installed, {}});
    }
  }

  [[nodiscard]] Strings locked_names() const {
    Strings names{"python", "cuda", "cudnn"};
    for (const lock::Entry& entry : project_.lock.entries) {
      for (const Package& package : entry.packages()) names.push_back(package.name);
    }
    return names;
  }

  [[nodiscard]] Error not_listed(const std::string& typed, const std::string& name) const {
    const Library* library = matrix_.libraries.in_package(name) != nullptr
                                 ? matrix_.libraries.in_package(name)
                                 : matrix_.libraries.named(name);
    if (library != nullptr && std::ranges::any_of(project_.manifest.rows, [&](const manifest::Request& row) {
          return row.has_framework(library->id);
        }))
      return bad_input(
          fmt::format("{} is the framework", library->title),
          fmt::format("change `framework` in {}, and run `envforge create`", project_.path.string()));
    if (has(locked_names(), name))
      return bad_input(
          fmt::format("{} is not listed in {}; it is installed because the stack or another package needs it",
                      name, project_.path.string()),
          "drop the package that needs it");
    Strings listed;
    for (const manifest::Request& row : project_.manifest.rows) {
      for (const std::string& item : row.pip) listed.push_back(name_in(parse(item)));
    }
    return bad_input(fmt::format("`{}` is not listed in {}, and was not installed by hand", redact(typed),
                                 project_.path.string()),
                     did_you_mean(name, listed) + "`envforge remove NAME` removes a whole environment");
  }

  void describe_edits(const manifest::Manifest& after) {
    const auto describe = [&](const char* verb, const char* where, const Strings& these,
                              const Strings& those) {
      for (const std::string& item : these) {
        const std::string sentence = fmt::format("{} {} {}", verb, redact(item), where);
        if (!has(those, item) && !has(result_.edits, sentence)) result_.edits.push_back(sentence);
      }
    };
    for (std::size_t row = 0; row < after.rows.size(); ++row) {
      const manifest::Request& before = project_.manifest.rows.at(row);
      describe("took", "out of `pip`", before.pip, after.rows[row].pip);
      describe("took", "out of `conda`", before.conda, after.rows[row].conda);
      describe("added", "to `pip`", after.rows[row].pip, before.pip);
      describe("added", "to `conda`", after.rows[row].conda, before.conda);
    }
  }

  const ProjectState& project_;
  const plan::Matrix& matrix_;
  manifest::Editor editor_;
  manifest::Requirements added_;
  manifest::Requirements dropped_;
  PlannedEdit result_;
};

}  // namespace

PlannedEdit plan_edit(const PackageEdit& edit, const ProjectState& project, const plan::Matrix& matrix) {
  EditPlanner planner(project, matrix);
  for (const std::string& typed : edit.packages) {
    switch (edit.kind) {
      case PackageEdit::Kind::add: edit.from_conda ? planner.add_conda(typed) : planner.add(typed); break;
      case PackageEdit::Kind::drop: planner.drop(typed, edit.from_conda); break;
      case PackageEdit::Kind::update: planner.update(typed); break;
      case PackageEdit::Kind::amend: break;
    }
  }
  for (const manifest::Amendment& amendment : edit.amendments) planner.amend(amendment);
  return planner.finish(edit.kind == PackageEdit::Kind::update && edit.packages.empty());
}

}  // namespace envforge
