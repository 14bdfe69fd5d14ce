#include "project/whole_project.h"

#include "project/formats.h"

namespace envforge::project {

namespace {

/// The manifest has each package under the name and the path that it was finally given.
std::string amended(const std::string& text, const std::vector<manifest::Amendment>& amendments,
                    const fs::path& folder) {
  const yaml::Node root = yaml::parse(text, "the imported manifest");
  manifest::Editor editor(text, "the imported manifest");
  for (manifest::Amendment amendment : amendments) {
    const yaml::Node& written = root[amendment.key];
    if (amendment.key == "framework") {
      amendment.value =
          written.kind == yaml::Node::Kind::list ? "[" + join(written.texts(), ", ") + "]" : written.text();
      if (written.empty() || (written.kind == yaml::Node::Kind::list && !made_of(amendment.value, " .,-[]")))
        continue;
    } else if (amendment.key == "pip") {
      const manifest::Requirement wanted = manifest::parse_requirements({amendment.value}).at(0);
      amendment.value.clear();
      for (const std::string& item : written.texts()) {
        const manifest::Requirement other = manifest::parse_requirements({item}).at(0);
        if (wanted.location.empty()
                ? other.name == wanted.name
                : other.location == wanted.location ||
                      (!other.location.empty() && real_path(folder / other.location) == wanted.location))
          amendment.value = item;
      }
      if (amendment.value.empty()) continue;
    }
    editor.amend(amendment);
  }
  return editor.text();
}

}  // namespace

WholeProject read_project(const fs::path& folder, const Strings& extras, std::optional<Date> as_of,
                          const plan::Matrix& matrix) {
  const Readme readme = find_readme(folder);
  WholeProject project{folder, discover(folder, readme, extras, matrix.libraries)};
  const code::SourceTree tree(folder);
  const Starts starts = find_starts(tree, readme);
  if (starts.files.empty() && !project.discovered.dependencies.has_packages()) {
    const Strings& left = project.discovered.dependencies.left;
    throw bad_input(
        fmt::format("{} has no envforge.yaml, no file that lists its packages, and no Python code{}",
                    folder.string(), left.empty() ? "" : ":\n" + last_lines(join(left, "\n"), 8)),
        "go to the project's folder, or start one with `envforge init`");
  }
  const code::Tables tables;
  const code::ProjectCode code = code::read_code(tree, starts.files, tables, code::Extent::every_file);
  project.needs = add_code_needs({tree, code, starts, readme, as_of}, tables, matrix, project.discovered);
  // A stray file that is not Python 3 is passed over, unless the README runs it or there is nothing else.
  const auto is_stray = [&](const code::Start& start) {
    return !start.is_script && code.unparsed.contains(start.file);
  };
  const bool are_all_stray = std::ranges::all_of(starts.files, is_stray);
  for (const code::Start& start : starts.files) {
    if (are_all_stray || !is_stray(start))
      project.starts.push_back(start.file);
    else if (code.faults.contains(start.file))
      project.discovered.dependencies.left.push_back(code.faults.at(start.file));
  }
  if (project.discovered.taken.empty())
    project.discovered.explanation.emplace_back(
        "No file lists the packages, so they are taken from the code's imports");
  return project;
}

Imported manifest_for(const WholeProject& project, ManifestOptions options, bool follows,
                      const plan::Matrix& matrix) {
  const Discovered& discovered = project.discovered;
  options.framework = project.needs.framework;
  options.is_whole_project = !project.needs.shows_gpu_use;
  for (const std::string& start : project.starts)
    options.code.push_back((project.folder / start).lexically_relative(options.folder));
  Imported imported = to_manifest(discovered.dependencies, options, matrix);
  if (imported.manifest.empty()) return imported;
  if (const fs::path file = project.folder / discovered.file_to_follow;
      follows && !discovered.file_to_follow.empty()) {
    Dependencies listed = read_dependency_file(read_input(file, "dependency file", 16U << 20U), file, {});
    // `requirements` takes only packages from a file, so its tasks are copied.
    listed.tasks.clear();
    const auto from_file = [&](const std::string& framework) {
      return to_manifest(listed, {.name = options.name, .folder = options.folder, .framework = framework},
                         matrix)
          .manifest;
    };
    const auto framework_in = [](const std::string& text) {
      return text.empty() ? "" : yaml::format(yaml::parse(text, "")["framework"]);
    };
    const bool keeps_framework = framework_in(from_file("")) != framework_in(imported.manifest);
    imported.manifest = following(discovered.file_to_follow, imported.manifest,
                                  from_file(keeps_framework ? options.framework : ""), keeps_framework);
  }
  std::vector<manifest::Amendment> amendments = project.needs.amendments;
  for (manifest::Amendment& each : amendments) {
    if (each.key == "python_path" && options.folder != project.folder)
      each.value = real_path(project.folder / each.value).lexically_relative(options.folder);
  }
  imported.manifest = amended(imported.manifest, amendments, options.folder);
  return imported;
}

}  // namespace envforge::project
