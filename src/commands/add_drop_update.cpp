// `add`, `drop` and `update`.
#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/installed.h"
#include "cli/output/render.h"
#include "plan/keeping.h"
#include "plan/lock_entries.h"
#include "sync/nearest.h"
#include "sync/readiness.h"
#include "sync/sync.h"
#include "workspace/manifests.h"

namespace envforge::cli {

namespace {

void say_what_stays(const PackageEdit& edit, const manifest::Request& request, const lock::Entry& entry,
                    const std::vector<Difference>& differences, Reporter& reporter) {
  for (const std::string& typed : edit.packages) {
    const std::string name = manifest::package_name(typed);
    const auto package = std::ranges::find(entry.python, name, &Package::name);
    if (package == entry.python.end() ||
        std::ranges::find(differences, name, &Difference::name) != differences.end())
      continue;
    if (edit.kind == PackageEdit::Kind::drop)
      reporter.note(
          fmt::format("{} {} stays installed, because another package needs it", name, package->version));
    if (edit.kind != PackageEdit::Kind::update || package->version == "local") continue;
    std::string limits = request.as_of ? " and `as_of`" : "";
    for (const Strings* list : {&request.pip, &request.constraints, &request.overrides}) {
      for (const manifest::Requirement& each : manifest::parse_requirements(*list)) {
        if (each.name == name && !each.versions.empty()) limits += fmt::format(" and `{}`", each.text());
      }
    }
    reporter.note(fmt::format("{} stays at {}, the newest that the other packages{} allow", name,
                              package->version, limits));
  }
}

using EditKind = PackageEdit::Kind;

Options editing_options() {
  const Options own{
      {"--manifest", Option::Kind::value, "Edit this manifest, not the nearest envforge.yaml", "FILE"},
      {"--relax", Option::Kind::flag,
       "If the pinned versions cannot be installed together, change as few as possible"},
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
  const std::string given = arguments.get("--manifest");
  options.manifest = given.empty() ? require_nearest_manifest() : find_manifest(given);
  options.is_implicit = true;
  options.edit = edit;
  Synced synced = sync_and_try(workspace, options);

  Installed& installed = synced.installed;
  const plan::Matrix& matrix = workspace.matrix();
  const lock::Entry& entry = *plan::entry_for(synced.lock, matrix, synced.manifest, synced.host);
  const lock::Entry* before =
      plan::earlier_entry_for(matrix, synced.manifest, synced.old_lock.entries, synced.host);
  if ((options.install.dry_run || !installed.existed) && before != nullptr)
    installed.differences = differences(snapshot_of(*before), snapshot_of(entry));
  if (installed.ok())
    say_what_stays(edit, synced.manifest.rows.at(entry.choice.row), entry, installed.differences, terminal);

  if (arguments.has("--json")) {
    Json json = installed_json(installed);
    json["manifest"] = options.manifest.string();
    terminal.print(check::format_json(json));
    return exit_for_check(installed.ok());
  }
  if (installed.ok() && !synced.edits.empty())
    terminal.print(fmt::format("{}{}: {}\n", options.install.dry_run ? "As a dry run, " : "",
                               options.manifest.filename().string(), join(synced.edits, "; ")));
  std::vector<EntryChange> others = changes_between(synced.old_lock, synced.lock);
  std::erase_if(others, [&](const EntryChange& change) { return change.to == entry.summary(); });
  if (installed.ok() && !others.empty())
    terminal.print(fmt::format("The lock changes for {} too.\n", counted(others.size(), "other stack")));
  // A long list is cut short, so the packages that were named come first.
  std::ranges::stable_sort(installed.differences, {}, [&](const Difference& each) {
    return std::ranges::count(edit.packages, each.name, manifest::package_name) == 0;
  });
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
                     "A package, written as for pip, or the name of a package that was installed by hand"},
                    {"-e,--editable", Option::Kind::values,
                     "Install this folder as an editable package; repeatable", "DIR"},
                    {"--conda", Option::Kind::flag, "Take the packages from conda-forge"}};
  return {"add", "Install packages, and add them to the manifest and the lock",
          "envforge add pandas 'numpy<2'", own + editing_options(), edit_as<EditKind::add>};
}

Command drop_command() {
  const Options own{
      {"PKG", Option::Kind::values, "A package of the manifest, or one that was installed by hand"},
      {"--conda", Option::Kind::flag, "Look for the packages only in the manifest's `conda` list"}};
  return {"drop", "Uninstall packages, and take them out of the manifest and the lock",
          "envforge drop pandas", own + editing_options(), edit_as<EditKind::drop>};
}

Command update_command() {
  const Options own{
      {"PKG", Option::Kind::values, "A package, a framework, python, cuda or cudnn (default: everything)"}};
  return {"update", "Upgrade packages as far as the manifest and the machine allow", "envforge update pandas",
          own + editing_options(), edit_as<EditKind::update>};
}

}  // namespace envforge::cli
