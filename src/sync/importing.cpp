#include "sync/importing.h"

#include <fmt/format.h>

#include <algorithm>

#include "os/console.h"
#include "project/discover.h"
#include "project/formats.h"
#include "project/requirements_key.h"
#include "project/to_manifest.h"
#include "project/whole_project.h"
#include "util/secrets.h"
#include "workspace/manifests.h"
#include "workspace/names.h"

namespace envforge {

namespace {

/// Locks of other tools are far longer than manifests.
constexpr std::size_t largest_import = 16U << 20U;

void check_extras(const Strings& asked, project::Dependencies& found) {
  Strings offered = found.extras;
  std::ranges::sort(offered);
  offered.erase(std::unique(offered.begin(), offered.end()), offered.end());
  for (const std::string& extra : asked) {
    if (!has(offered, extra))
      throw bad_input(
          fmt::format("the project has no extra or group `{}`", extra),
          offered.empty() ? "leave --extra out, or import the file that has it" : suggest(extra, offered));
  }
  std::erase_if(offered, [&](const std::string& extra) { return has(asked, extra); });
  if (!offered.empty())
    found.left.push_back("the extras and groups " + join(offered, ", ") +
                         ": `envforge import --extra NAME` adds one");
}

std::string name_for(Workspace& workspace, const ImportOptions& options, const fs::path& folder,
                     project::Dependencies& found) {
  const std::string wanted = found.name.empty() ? folder.filename().string() : found.name;
  const bool has_usable_part =
      std::ranges::any_of(wanted, [](char c) { return is_letter(c) || is_digit(c); });
  std::string name = choose_name(options.name, has_usable_part ? wanted : folder.filename().string());
  if (options.name.empty() && name != wanted && (!found.name.empty() || name == "default"))
    found.leave("the name " + wanted,
                fmt::format("an environment's name is plain ASCII, so it is {}; --name gives another", name));
  if (!options.name.empty()) return name;
  std::string free =
      free_name(workspace.home(), options.output.empty() ? default_manifest : options.output, name);
  if (free != name)
    workspace.frontend().note(
        fmt::format("There is an environment {} already, so this one is named {}", name, free));
  return free;
}

std::optional<Date> date_for(Workspace& workspace, const ImportOptions& options) {
  if (options.as_of.empty()) {
    const auto date = is_folder(options.source)
                          ? project::last_commit_date(real_path(options.source), workspace.env())
                          : std::nullopt;
    if (date)
      workspace.frontend().note(fmt::format(
          "Packages that are not pinned are taken as of {}, the day of the last commit", format_date(*date)));
    return date;
  }
  if (lower(options.as_of) != "none" && !parse_date(options.as_of))
    throw bad_input(fmt::format("`{}` is not a date", options.as_of),
                    "write it as in --as-of 2022-06-01, or --as-of none");
  return parse_date(options.as_of);
}

}  // namespace

Document import_project(Workspace& workspace, const ImportOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  Strings extras;
  for (const std::string& extra : words(join(options.extras, ","), ", "))
    extras.push_back(manifest::package_name(extra).empty() ? extra : manifest::package_name(extra));
  const fs::path folder = real_path(is_folder(options.source) ? fs::path(options.source)
                                                              : absolute_path(options.source).parent_path());
  const std::optional<Date> as_of = date_for(workspace, options);
  project::WholeProject project{folder, {}};
  project::Dependencies& found = project.discovered.dependencies;
  if (is_folder(options.source)) {
    project = project::read_project(folder, extras, as_of, matrix);
    for (const std::string& sentence : project.discovered.explanation) workspace.frontend().note(sentence);
  } else {
    found =
        project::read_dependency_file(read_input(options.source == "-" ? standard_input_path : options.source,
                                                 "file to import", largest_import),
                                      options.source, extras);
  }
  check_extras(extras, found);
  found.leave_secret_variables();
  for (const Library& library : matrix.libraries.all()) {
    if (found.variables.erase(library.architectures_variable) > 0)
      found.leave(library.architectures_variable, "envforge sets it for the GPUs that it plans for");
  }
  const project::ManifestOptions target{
      name_for(workspace, options, folder, found),
      real_path(absolute_path(options.output.empty() ? default_manifest : options.output).parent_path()),
      as_of};
  // `requirements` takes no extras.
  const bool follows =
      !options.output.empty() && options.output != "-" && target.folder == folder && extras.empty();
  const project::Imported imported = is_folder(options.source)
                                         ? project::manifest_for(project, target, follows, matrix)
                                         : project::to_manifest(found, target, matrix);
  if (imported.manifest.empty())
    throw bad_input(
        fmt::format("{} names no package that envforge can import{}", options.source,
                    imported.left.empty() ? "" : ":\n" + last_lines(join(imported.left, "\n"), 5)),
        "give a project's folder, one of its dependency files, or lines of `conda install` and `pip "
        "install`");
  if (imported.manifest.size() > 1'000'000)
    throw bad_input(fmt::format("the manifest for {} would be larger than 1 MB", options.source),
                    "write a manifest with a `name`, and with that file under `requirements`");
  const bool is_from_private_file = is_file(options.source) && !readers_of(options.source).are_everyone;
  return {imported.manifest, imported.left, imported.conflicts,
          is_from_private_file || hide_secrets(imported.manifest) != imported.manifest};
}

ManifestFile open_or_import(Workspace& workspace, const fs::path& given, bool save) {
  const bool is_bare_folder = is_folder(given) && !present(given / default_manifest);
  const bool is_foreign =
      is_file(given) && project::is_dependency_file(read_input(given, "manifest", largest_import), given);
  if (!is_bare_folder && !is_foreign) {
    const fs::path path = find_manifest(given);
    return {path, read_input(path, "manifest")};
  }
  const fs::path path = (is_bare_folder ? given : given.parent_path()) / default_manifest;
  Document imported = import_project(workspace, {.source = given, .output = path});
  // Locking names what the files under `requirements` leave out.
  const Strings remarks = project::parse_with_requirements(imported.text, path, workspace.matrix()).remarks;
  std::erase_if(imported.left_out, [&](const std::string& line) { return has(remarks, line); });
  if (!imported.left_out.empty())
    workspace.frontend().note("Not imported:\n  " + join(imported.left_out, "\n  "));
  if (save && try_read_file(path) != imported.text) {
    if (present(path))
      throw bad_input(
          fmt::format("{} exists already, and is not what importing {} gives", path.string(), given.string()),
          fmt::format(
              "give that manifest in place of {0}; or replace it with `envforge import {0} -o {1} --force`",
              given.string(), path.string()));
    save_document(imported, path, false);
    workspace.frontend().note("Wrote " + path.string());
  }
  return {path, imported.text};
}

}  // namespace envforge
