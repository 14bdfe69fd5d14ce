#include "commands/add_drop_update.h"

#include <fmt/format.h>

#include "plan/keeping.h"
#include "plan/lock_entries.h"
#include "sync/nearest.h"
#include "workspace/manifests.h"

namespace envforge {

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

}  // namespace

Edited edit_project(Workspace& workspace, const PackageEdit& edit, SyncOptions options) {
  const plan::Matrix& matrix = workspace.matrix();
  options.manifest = options.manifest.empty() ? require_nearest_manifest() : find_manifest(options.manifest);
  options.is_implicit = true;
  options.edit = edit;
  const Synced synced = sync_project(workspace, options);

  Edited edited{synced.installed, options.manifest, synced.edits};
  const lock::Entry& entry = *plan::entry_for(synced.lock, matrix, synced.manifest, synced.host);
  const lock::Entry* before =
      plan::earlier_entry_for(matrix, synced.manifest, synced.old_lock.entries, synced.host);
  if ((options.install.dry_run || !synced.installed.existed) && before != nullptr)
    edited.installed.differences = differences(snapshot_of(*before), snapshot_of(entry));
  edited.other_entries = static_cast<std::size_t>(
      std::ranges::count_if(changes_between(synced.old_lock, synced.lock),
                            [&](const EntryChange& change) { return change.to != entry.summary(); }));
  if (edited.installed.ok())
    say_what_stays(edit, synced.manifest.rows.at(entry.choice.row), entry, edited.installed.differences,
                   workspace.frontend());
  return edited;
}

}  // namespace envforge
