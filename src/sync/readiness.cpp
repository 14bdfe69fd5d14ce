#include "sync/readiness.h"

#include "project/readme.h"
#include "sync/mends.h"
#include "sync/optional_packages.h"
#include "workspace/generations.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

using manifest::Amendment;

bool may_amend(const SyncOptions& options) {
  return !options.edit && !options.locked && !options.install.dry_run;
}

/// A script often opens its data by a relative path, so it must be run from where the README runs it.
void set_first_run(Synced& synced, const fs::path& project) {
  const project::ScriptRun run =
      project::find_readme(project / ".").run_of(manifest::likely_script(synced.manifest.code));
  synced.installed.first_run = run.arguments;
  synced.installed.first_folder = project / run.folder;
}

Synced sync_what_builds(Workspace& workspace, const SyncOptions& options) {
  // Each round takes one item out of `optional`.
  for (;;) {
    try {
      return sync_project(workspace, options);
    } catch (const Error& error) {
      if (!may_amend(options) || error.fault() != Fault::build) throw;
      ProjectFiles files(workspace, {options.manifest, ""}, ProjectFiles::Access::write);
      if (!leave_out_optional(files, error, workspace.frontend())) throw;
      files.release();
    }
  }
}

/// Returns whether the environment now has them. If not, it and the manifest are as they were.
bool amend(Workspace& workspace, SyncOptions options, const std::vector<Amendment>& mends, Synced& synced) {
  for (const Amendment& each : mends)
    workspace.frontend().note(
        fmt::format("Adding {} to `{}`, because {}", each.value, each.key, each.reason));
  options.edit = {PackageEdit::Kind::amend, {}, false, mends};
  options.name = synced.installed.name;
  options.is_implicit = true;
  options.relax = false;
  try {
    Synced next = sync_project(workspace, options);
    if (!next.installed.ok()) throw failure("the environment then fails its check", "");
    const Installed& first = synced.installed;
    if (next.installed.result == Installed::Result::unchanged) next.installed.result = first.result;
    // The user has not yet seen the check that this one has taken its results from.
    if (const auto later = next.installed.report; first.report && (!later || later->carried_over)) {
      next.installed.report = first.report;
      if (later && !later->carried_over->audit)
        next.installed.report->faults.environment = later->faults.environment;
    }
    next.installed.existed = first.existed;
    next.installed.differences.insert(next.installed.differences.begin(), first.differences.begin(),
                                      first.differences.end());
    if (!first.existed) next.installed.differences.clear();
    synced = std::move(next);
    return true;
  } catch (const Error& error) {
    // A network that is down says nothing about the package.
    if (error.fault() == Fault::network || error.fault() == Fault::disk_full) throw;
    workspace.frontend().warn(fmt::format("that was not added: {}{}", error.what(),
                                          error.kind() == ErrorKind::no_stack ? "" : "\n" + error.fix()));
    return false;
  }
}

/// One that fails must not cost the others.
void amend_what_can_be(Workspace& workspace, const SyncOptions& options, const std::vector<Amendment>& mends,
                       Synced& synced) {
  if (mends.empty() || amend(workspace, options, mends, synced) || mends.size() == 1) return;
  for (const Amendment& each : mends) amend(workspace, options, {each}, synced);
}

}  // namespace

Synced sync_and_try(Workspace& workspace, const SyncOptions& options) {
  Synced synced = sync_what_builds(workspace, options);
  const Installed& installed = synced.installed;
  if (synced.manifest.code.empty() || !installed.ok() || !options.tries_code()) return synced;
  const bool mends = may_amend(options) && (!options.is_implicit || !installed.existed);
  const Environment environment(workspace.home(), installed.name);
  Strings attempted;
  // Each round attempts something new, and the tables and the releases are finite.
  for (;;) {
    const HeldGeneration held = hold_current(workspace, environment);
    const Generation& stack = held.generation;
    if (!held.chosen.misfit.empty() || !stack.entry().platform.is_native()) {
      workspace.frontend().warn(
          "the project's imports were not tried, because the environment is for another kind of machine; run "
          "`envforge check` there");
      return synced;
    }
    const Generation previous(stack.whole().root().parent_path() /
                              std::to_string(stack.whole().record().previous));
    ProjectTrial tried(workspace, stack, synced.manifest.code, options.manifest,
                       {stack, previous.stack(stack.place())}, options.install.checking);
    const auto supplier = [&] {
      return open_supplier(workspace,
                           with_manifest(choose_locations(workspace, options.sources, stack.record().mirror),
                                         synced.manifest, options.manifest));
    };
    std::vector<Amendment> found;
    if (mends)
      found = mends_for(tried, attempted, synced.manifest.rows.at(stack.entry().choice.row),
                        workspace.matrix(), supplier);

    for (const Amendment& each : found) attempted.push_back(each.value);
    amend_what_can_be(workspace, options, found, synced);
    if (found.empty()) {
      synced.installed.trial = tried.report();
      set_first_run(synced, options.manifest.parent_path());
      return synced;
    }
  }
}

}  // namespace envforge
