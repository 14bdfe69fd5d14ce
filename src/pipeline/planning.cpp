#include "pipeline/planning.h"

#include "host/host_file.h"
#include "os/disk.h"
#include "pipeline/lock_update.h"
#include "pipeline/manifests.h"
#include "pipeline/stack_users.h"
#include "plan/lock_entries.h"
#include "plan/serving.h"
#include "project/requirements_key.h"

namespace envforge::pipeline {

namespace {

/// `lock --upgrade` is also the way to replace a lock that cannot be read.
lock::LockFile read_old_lock(const fs::path& path, bool may_be_damaged) {
  try {
    return present(path) ? lock::LockFile::read(path) : lock::LockFile();
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error&) {
    if (!may_be_damaged) throw;
    return {};
  }
}

Strings users_of_dropped(const StackUsers& found, const lock::Lock& old, const lock::Lock& now) {
  Strings labels;
  for (const lock::Entry& entry : old.entries) {
    if (std::ranges::any_of(now.entries,
                            [&](const lock::Entry& kept) { return plan::is_same_stack(kept, entry); }))
      continue;
    for (const StackUser& user : found.users) {
      if (user.has_stack(entry) && !has(labels, user.label)) labels.push_back(user.label);
    }
  }
  return labels;
}

}  // namespace

Probed probe(Workspace& workspace) {
  return {workspace.machine(), host::format_host(workspace.machine().host, workspace.matrix().gpus)};
}

Planned plan_manifest(Workspace& workspace, const fs::path& manifest, const HostOptions& hosts, bool relax) {
  const plan::Matrix& matrix = workspace.matrix();
  ManifestFile file = open_or_import(workspace, manifest, false);
  const host::Machine machine =
      hosts.files.empty() && hosts.gpus.empty() ? workspace.machine() : host::Machine();
  const std::vector<host::Host> chosen = choose_hosts(hosts, matrix, machine.host);
  const Relaxations changes = relax ? relax_plan(workspace, file, chosen) : Relaxations();
  const manifest::Manifest wanted = project::parse_with_requirements(file.bytes, file.path, matrix);
  if (!wanted.remarks.empty())
    workspace.frontend().note("Not carried from `requirements`:\n  " + join(wanted.remarks, "\n  "));
  plan::Plan plan = plan::make_plan(matrix, wanted, chosen);
  // A broken driver does not change which stack fits, so here it is only a warning.
  for (Finding finding : machine.findings) {
    finding.severity = Severity::warning;
    plan.hosts[0].findings.push_back(std::move(finding));
  }
  return {plan, changes};
}

Locked lock_manifest(Workspace& workspace, const LockOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  ManifestFile file = open_or_import(workspace, options.manifest, !options.dry_run);
  const fs::path path = file.path;
  const ProjectLock only_writer = lock_project(workspace.home(), path, workspace.frontend());
  if (!options.dry_run) file.bytes = read_input(path, "manifest");
  manifest::Manifest manifest = project::parse_with_requirements(file.bytes, path, matrix);
  const std::vector<host::Host> hosts = choose_hosts(options.hosts, matrix, workspace.machine().host);

  const StackUsers users = options.prune ? find_stack_users(workspace, options.users) : StackUsers();
  Locked result{lock::lock_path_for(path)};
  lock::LockFile lock = read_old_lock(result.path, options.upgrade);
  const lock::Lock old = lock.content();
  const RelockOptions relocking{.raise_all = options.upgrade, .prune = options.prune};
  const bool is_due =
      options.upgrade || options.prune || find_staleness(lock.content(), matrix, manifest, hosts, true);
  if (is_due && options.relax) {
    result.changes = relax_and_lock(workspace, file, hosts, options.sources, old, relocking);
    manifest = load_manifest(path, matrix);
    result.changed = lock.update(lock::read_lock(result.path));
  } else if (is_due) {
    sources::Supplier supplier =
        open_supplier(workspace, with_manifest(choose_locations(workspace, options.sources), manifest, path));
    const build::Consent consent = consent_for(workspace, options.sources);
    result.changed = lock.update(relock(Locker(matrix, manifest, supplier, consent), old, hosts, relocking));
    if (result.changed && !options.dry_run) disk::rewrite_file(result.path, lock.text());
  }
  result.moves = changes_between(old, lock.content());
  result.users = users_of_dropped(users, old, lock.content());
  result.outdated = lock.content().outdated;
  for (const lock::Entry& entry : lock.content().entries) {
    Strings takers;
    for (const host::Host& host : hosts) {
      if (plan::entry_for(lock.content(), matrix, manifest, host) == &entry) takers.push_back(host.name);
    }
    result.entries.push_back({entry, takers});
  }
  return result;
}

}  // namespace envforge::pipeline
