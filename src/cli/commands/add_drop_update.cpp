// `add`, `drop` and `update`.
#include "commands/add_drop_update.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/installed.h"
#include "cli/output/render.h"

namespace envforge::cli {

namespace {

using EditKind = PackageEdit::Kind;

Options editing_options() {
  const Options own{
      {"--manifest", Option::Kind::value, "Edit this manifest, not the nearest envforge.yaml", "FILE"},
      {"--relax", Option::Kind::flag, "If the pins cannot be installed together, move as few as possible"},
      {"--dry-run", Option::Kind::flag, "Say what would change, and change nothing"}};
  return own + environment_options() + locked_option() + host_options() + source_options() +
         install_options() + json_option();
}

Exit edit(EditKind kind, const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  PackageEdit edit{kind, arguments.all("PKG"), arguments.has("--conda")};
  for (const std::string& folder : arguments.all("-e,--editable")) edit.packages.push_back("-e " + folder);
  if (edit.packages.empty() && kind != EditKind::update)
    throw bad_input("no package is named", fmt::format("write it as in `envforge {} pandas`",
                                                       kind == EditKind::add ? "add" : "drop"));
  if (has(edit.packages, "")) throw bad_input("a package's name is empty", "is a shell variable unset?");
  SyncOptions options = read_create_options(arguments);
  options.manifest = arguments.get("--manifest");
  const Edited edited = edit_project(workspace, edit, options);
  const Installed& installed = edited.installed;

  if (arguments.has("--json")) {
    Json json = installed_json(installed);
    json["manifest"] = edited.manifest.string();
    terminal.print(check::format_json(json));
    return exit_for_check(installed.ok());
  }
  if (installed.ok() && !edited.edits.empty())
    terminal.print(fmt::format("{}{}: {}\n", options.install.dry_run ? "As a dry run, " : "",
                               edited.manifest.filename().string(), join(edited.edits, "; ")));
  if (installed.ok() && edited.other_entries > 0)
    terminal.print(
        fmt::format("The lock changes for {} too.\n", counted(edited.other_entries, "other stack")));
  terminal.print(format_installed(installed));
  if (!installed.ok()) terminal.print("The manifest and its lock were left as they were too.\n");
  return exit_for_check(installed.ok());
}

template <EditKind kind>
Exit edit_as(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  return edit(kind, arguments, workspace, terminal);
}

}  // namespace

Command add_command() {
  const Options own{{"PKG", Option::Kind::values,
                     "A requirement as pip takes it, or the name of a package that was installed by hand"},
                    {"-e,--editable", Option::Kind::values,
                     "Install this folder as an editable package; repeatable", "DIR"},
                    {"--conda", Option::Kind::flag, "Take the packages from conda-forge"}};
  return {"add", "Add packages to the project's manifest, lock and environment",
          "envforge add pandas 'numpy<2'", own + editing_options(), edit_as<EditKind::add>};
}

Command drop_command() {
  const Options own{
      {"PKG", Option::Kind::values, "A package of the manifest, or one that was installed by hand"},
      {"--conda", Option::Kind::flag, "Look for them only under `conda`"}};
  return {"drop", "Take packages out of the project", "envforge drop pandas", own + editing_options(),
          edit_as<EditKind::drop>};
}

Command update_command() {
  const Options own{
      {"PKG", Option::Kind::values, "A package, a framework, python, cuda or cudnn (default: everything)"}};
  return {"update", "Raise versions as far as the manifest and the machine allow", "envforge update pandas",
          own + editing_options(), edit_as<EditKind::update>};
}

}  // namespace envforge::cli
