#include "sync/sync.h"

#include <fmt/format.h>

#include "generation/editor_folder.h"
#include "generation/late_changes.h"
#include "os/disk.h"
#include "plan/lock_entries.h"
#include "sync/layers.h"
#include "sync/project_trial.h"
#include "sync/stacks_to_serve.h"
#include "sync/update_lock.h"
#include "workspace/generations.h"
#include "workspace/manifests.h"
#include "workspace/names.h"

namespace envforge {

namespace {

ProjectFiles open_files(Workspace& workspace, const SyncOptions& options) {
  const bool only_reads = options.install.dry_run || (options.locked && !options.edit);
  // The lock that excludes other nodes lies in the home, so a first sync must make that now.
  if (!only_reads && !present(workspace.home().root())) {
    std::ignore = load_manifest(options.manifest, workspace.matrix());
    disk::make_folders(workspace.home().root());
  }
  return {workspace,
          {options.manifest, ""},
          only_reads ? ProjectFiles::Access::read : ProjectFiles::Access::write};
}

/// `create` makes the manifest's own name if that is free. Otherwise a project goes on with the name that it
/// was given.
std::string name_for(const Home& home, const Recipe& recipe, const SyncOptions& options) {
  const std::string& own = recipe.manifest.name;
  if (!options.name.empty()) return options.name;
  const bool is_free = !options.is_implicit && !has(Environment::names(home), own);
  return recipe.source.empty() || options.install.take_over || is_free
             ? own
             : environment_of(home, recipe.source, own);
}

/// In every stack, with this machine's first, and in the generations that they have replaced.
std::vector<PackageChange> changed_by_hand(Workspace& workspace, const Environment& environment) {
  const std::optional<Generation> current = environment.current();
  if (!current) return {};
  std::vector<PackageChange> all = package_changes(own_stack(workspace, *current));
  const auto add = [&](const std::vector<PackageChange>& more) {
    for (const PackageChange& each : more) {
      if (std::ranges::find(all, each.name, &PackageChange::name) == all.end()) all.push_back(each);
    }
  };
  for (const Generation& stack : current->stacks()) {
    add(package_changes(stack));
    for (const Handover& late : late_packages(environment, stack)) add(late.packages);
  }
  return all;
}

/// Names each stack once, with what the planner has to say of it on the hosts that take it.
void announce_stacks(Workspace& workspace, const std::optional<Generation>& current, bool only_if_new,
                     const InstallRequest& request) {
  const plan::Matrix& matrix = workspace.matrix();
  const manifest::Manifest& manifest = request.recipe.manifest;
  const lock::Lock& lock = request.recipe.lock.content();
  const bool serves_gpus =
      std::ranges::any_of(request.hosts, [](const host::Host& host) { return !host.gpus.empty(); });
  // On a login node, the stacks are those of the other hosts, and are named as they are built.
  if (!serves_gpus && !request.only_these_hosts && current && current->stacks().size() > 1) return;
  std::vector<plan::Assignment> wanted;
  for (const host::Host& host : request.hosts) {
    if (!serves_gpus || !host.gpus.empty())
      wanted.push_back({host, plan::entry_for(lock, matrix, manifest, host)});
  }
  for (const plan::ServedStack& stack : plan::arrange(matrix, {}, wanted)) {
    const auto is_it = [&](const Generation& each) { return each.record().stack == stack.entry.summary(); };
    if (only_if_new && current && std::ranges::any_of(current->stacks(), is_it)) continue;
    workspace.frontend().note(fmt::format("{}: {}", request.recipe.name, stack.entry.summary()));
    Findings findings;
    for (const host::Host& host : stack.hosts)
      add_new(findings, plan::check_fit(matrix, manifest, stack.entry.choice, host));
    workspace.frontend().show(findings);
  }
}

/// Saves the project's files in the last moment before the switch, and puts them back if that fails.
void save_and_switch(Workspace& workspace, const Environment& environment, ProjectFiles& files,
                     Built& built) {
  try {
    if (built.draft || (built.installed.result == Installed::Result::unchanged && built.installed.ok()))
      files.save();
    switch_to(workspace, environment, built);
  } catch (...) {
    if (!built.draft || !environment.links_to(built.draft->generation())) files.undo();
    throw;
  }
}

/// Only the environment that `run` takes in the project's folder is shown.
void show_to_editors(const Home& home, const Environment& environment, const Recipe& recipe,
                     const SyncOptions& options) {
  const fs::path& manifest = recipe.source;
  if (!options.install.dry_run && manifest.filename() == default_manifest &&
      !is_within(manifest, real_path(home.root())) &&
      environment_of(home, manifest, recipe.manifest.name) == environment.name())
    link_editor_folder(environment, manifest.parent_path());
}

/// Returns whether the entry has gained anything.
bool complete_lock(const Locker& locker, ProjectFiles& files, const Built::Gap& gap) {
  const lock::Entry& entry = gap.stack.entry;
  locker.reporter().note(fmt::format("Completing the lock, because {}", gap.refusal.error.what()));
  Result<lock::Entry> whole = locker.complete(entry, gap.refusal.needs, gap.stack.hosts);
  if (!whole) return locker.reporter().warn(whole.refusal().error.what()), false;
  files.complete_entry(entry, *whole);
  return whole->components.size() > entry.components.size() ||
         whole->found_components.size() > entry.found_components.size() ||
         whole->extensions.size() > entry.extensions.size();
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): a layer syncs its base first
Synced sync_project(Workspace& workspace, const SyncOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  const Home& home = workspace.home();

  // 1. The project, and its environment.
  sync_base(workspace, options);
  ProjectFiles files = open_files(workspace, options);
  InstallRequest request{{"", files.manifest(), {}, {}, workspace.machine().host.wsl2}, {}, options.install};
  if (options.tries_code() && !options.is_implicit) require_named_code(files.manifest().code, files.path());
  Recipe& recipe = request.recipe;
  if (!is_within(files.path(), home.scratch())) recipe.source = source_path(files.path());
  const Environment environment(home, recipe.name = name_for(home, recipe, options));
  if (claim_name(home, environment, recipe.source, files.manifest(), options.install.take_over))
    workspace.frontend().note(fmt::format("Replacing {}, which was made from another project", recipe.name));
  const std::optional<Generation> current = environment.current();
  const std::optional<Generation> model = options.is_implicit ? current : std::nullopt;
  request.hosts = hosts_for(workspace, options.hosts, usual_host(workspace, model));
  if (!options.hosts.any() && !add_hosts_of_base(workspace, recipe, request.hosts))
    add_site_hosts(workspace, files.manifest(), options.locked ? &files.lock().content() : nullptr,
                   !options.locked && !current, request.hosts);
  request.only_these_hosts = options.hosts.describes_hosts() && !options.edit;
  if (!options.prefix.empty()) request.prefix = real_path(options.prefix);

  // 2. The edit, in memory.
  const lock::Lock old_lock = files.lock().content();
  PlannedEdit planned{files.bytes()};
  if (options.edit)
    planned = plan_edit(
        *options.edit,
        {files.path(), files.bytes(), files.manifest(), old_lock, changed_by_hand(workspace, environment)},
        matrix);
  files.set_manifest(planned.manifest_text);
  recipe.manifest = files.manifest();
  request.dropped_by_hand = planned.dropped_by_hand;

  // 3. The lock. Without an edit it is saved at once, so that a failed install does not cost it.
  const bool is_fixed = options.locked || (options.install.dry_run && !options.edit);
  const host::Hosts to_lock =
      is_fixed ? request.hosts : hosts_to_lock(workspace, environment, request, old_lock);
  Supplier supplier = open_supplier(
      workspace,
      with_manifest(choose_locations(workspace, options.sources, model ? model->record().mirror : ""),
                    files.manifest(), files.path()));
  const build::Consent consent = consent_for(workspace, options.sources);
  ClientSolver solver(matrix, supplier, consent);
  update_lock(matrix, files, solver, consent,
              {to_lock, planned.relocking, is_fixed, options.relax, !options.edit,
               options.locked ? "--locked" : "--dry-run", options.edit ? nullptr : &workspace.frontend()});
  if (!options.edit) files.release();
  recipe.manifest = files.manifest();
  recipe.lock = files.lock();
  announce_stacks(workspace, current, options.is_implicit, request);

  // 4. The generation. If building it shows a gap in the lock, that is filled and it is built again. Each
  // round adds a component or an extension, or is the last.
  for (request.may_change_lock = !options.locked;; recipe.lock = files.lock()) {
    std::optional<FileLock> only_writer;
    if (!options.install.dry_run) only_writer = environment.lock(workspace.frontend());
    request.takes_over =
        claim_name(home, environment, recipe.source, recipe.manifest, options.install.take_over);
    request.stacks = stacks_from_lock(workspace, environment, request);
    Built built = build_generation(workspace, supplier, consent, environment, request);
    if (!built.gap) {
      // 5. The switch.
      options.edit && !options.install.dry_run ? save_and_switch(workspace, environment, files, built)
                                               : switch_to(workspace, environment, built);
      show_to_editors(home, environment, recipe, options);
      return {built.installed, recipe.manifest,        request.hosts[0],
              old_lock,        files.lock().content(), planned.edits};
    }
    if (!request.may_change_lock) raise_refusal(built.gap->refusal);
    only_writer.reset();
    request.may_change_lock =
        complete_lock(Locker(matrix, recipe.manifest, solver, consent), files, *built.gap);
  }
}

}  // namespace envforge
