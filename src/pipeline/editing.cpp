#include "pipeline/editing.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "pipeline/following.h"
#include "pipeline/generations.h"
#include "pipeline/importing.h"
#include "pipeline/manifests.h"
#include "pipeline/names.h"
#include "pipeline/nearest.h"
#include "pipeline/relax.h"
#include "plan/keeping.h"
#include "plan/lock_entries.h"
#include "prefix/late_changes.h"
#include "project/requirements_key.h"

namespace envforge::pipeline {

namespace {

/// A file of the project, which gets its old contents back unless the change is kept.
class Replacement {
 public:
  explicit Replacement(const fs::path& path) : path_(real_path(path)), before_(try_read_file(path_)) {}

  void write(const std::string& text) {
    if (text == before_) return;
    if (try_read_file(path_) != before_)
      throw failure(path_.string() + " has been changed by something else meanwhile, so nothing was done",
                    "run the command again");
    is_written_ = true;
    disk::rewrite_file(path_, text);
  }

  void undo() {
    if (!is_written_ || try_read_file(path_) == before_) return;
    before_ ? disk::rewrite_file(path_, *before_) : disk::remove(path_);
  }

 private:
  fs::path path_;
  std::optional<std::string> before_;
  bool is_written_ = false;
};

/// In every stack, with this machine's first, and in the generations that they have replaced.
std::vector<prefix::PackageChange> changed_by_hand(Workspace& workspace,
                                                   const prefix::Environment& environment) {
  const std::optional<prefix::Generation> current = environment.current();
  if (!current) return {};
  std::vector<prefix::PackageChange> all = prefix::package_changes(own_stack(workspace, *current));
  const auto add = [&](const std::vector<prefix::PackageChange>& more) {
    for (const prefix::PackageChange& each : more) {
      if (std::ranges::find(all, each.name, &prefix::PackageChange::name) == all.end()) all.push_back(each);
    }
  };
  for (const prefix::Generation& stack : current->stacks()) {
    add(prefix::package_changes(stack));
    for (const prefix::Handover& late : prefix::late_packages(environment, stack)) add(late.packages);
  }
  return all;
}

unsigned current_number(const prefix::Environment& environment) {
  const auto current = environment.current();
  return current ? current->number() : 0;
}

/// Writes the manifest and the lock only once the new generation is ready to become current.
Installed install_and_save(Workspace& workspace, sources::Supplier& supplier, const build::Consent& consent,
                           const prefix::Environment& environment, LockUpdate& lock, InstallRequest request,
                           const std::string& manifest_text, std::array<Replacement, 2> files) {
  std::optional<unsigned> replaced;
  // The manifest comes first. If envforge is killed after that, the next command finishes what it asks for.
  const auto save = [&] {
    replaced = current_number(environment);
    files[0].write(manifest_text);
    files[1].write(lock.lock().text());
  };
  request.before_switch = save;
  try {
    Installed installed = follow_lock(workspace, supplier, consent, environment, lock, std::move(request));
    if (installed.result == Installed::Result::unchanged && installed.ok()) save();
    return installed;
  } catch (...) {
    if (replaced == current_number(environment)) std::ranges::for_each(files, &Replacement::undo);
    throw;
  }
}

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

Edited edit_project(Workspace& workspace, const PackageEdit& edit, const CreateOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  const fs::path path =
      options.manifest.empty() ? require_nearest_manifest() : find_manifest(options.manifest);
  const ProjectLock only_writer = lock_project(workspace.home(), path, workspace.frontend());
  const fs::path lock_path = lock::lock_path_for(path);
  const std::array files{Replacement(path), Replacement(lock_path)};
  const Project project = open_project(workspace, path, options.name);
  const prefix::Environment environment(workspace.home(), project.name);
  const std::optional<prefix::Generation> current = environment.current();
  const lock::Lock old = present(lock_path) ? lock::read_lock(lock_path) : lock::Lock();
  PlannedEdit planned = plan_edit(
      edit, {path, project.bytes, project.manifest, old, changed_by_hand(workspace, environment)}, matrix);
  if (planned.manifest_text != project.bytes && !options.install.dry_run) require_writable(path);

  InstallRequest request{
      {}, hosts_for(workspace, options.hosts, usual_host(workspace, current)), options.install};
  if (!options.prefix.empty()) request.prefix = real_path(options.prefix);
  request.dropped_by_hand = planned.dropped_by_hand;
  request.may_change_lock = !options.locked;

  const sources::Locations locations =
      choose_locations(workspace, options.sources, current ? current->record().mirror : "");
  ManifestFile file{path, planned.manifest_text};
  std::optional<lock::LockFile> relaxed;
  if (options.relax)
    relaxed = relax_in_memory(workspace, file, request.hosts, locations,
                              consent_for(workspace, options.sources), old, planned.relocking)
                  .lock;
  request.recipe.source = source_path(path);
  const manifest::Manifest manifest = request.recipe.manifest =
      project::parse_with_requirements(file.bytes, path, matrix);

  sources::Supplier supplier = open_supplier(workspace, with_manifest(locations, manifest, path));
  const build::Consent consent = consent_for(workspace, options.sources);
  LockUpdate lock(path, manifest, matrix, request.hosts, options.locked);
  if (!options.locked) lock.serve(hosts_to_lock(workspace, environment, request, old), matrix, manifest);
  lock.hold_back();
  const std::string locked_text = lock.lock().text();
  if (relaxed) lock.take(*relaxed);
  lock.finish(Locker(matrix, manifest, supplier, consent), relaxed ? RelockOptions() : planned.relocking);
  if (options.locked && lock.lock().text() != locked_text)
    throw bad_input(lock_path.string() + " would have to change, which --locked forbids", "drop --locked");
  const lock::Entry entry = *plan::entry_for(lock.lock().content(), matrix, manifest, request.hosts[0]);
  if (!current || own_stack(workspace, *current).record().stack != entry.summary())
    workspace.frontend().show(plan::check_fit(matrix, manifest, entry.choice, request.hosts[0]));

  Edited edited{
      options.install.dry_run
          ? follow_lock(workspace, supplier, consent, environment, lock, request)
          : install_and_save(workspace, supplier, consent, environment, lock, request, file.bytes, files),
      path, planned.edits};
  const lock::Entry* before = plan::earlier_entry_for(matrix, manifest, old.entries, request.hosts[0]);
  if ((options.install.dry_run || !current) && before != nullptr)
    edited.installed.differences = differences(snapshot_of(*before), snapshot_of(entry));
  edited.other_entries = static_cast<std::size_t>(
      std::ranges::count_if(changes_between(old, lock.lock().content()),
                            [&](const EntryChange& change) { return change.to != entry.summary(); }));
  if (edited.installed.ok())
    say_what_stays(edit, manifest.rows.at(entry.choice.row), entry, edited.installed.differences,
                   workspace.frontend());
  return edited;
}

}  // namespace envforge::pipeline
