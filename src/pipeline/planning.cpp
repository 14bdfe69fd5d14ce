#include "pipeline/planning.h"

#include "host/host_file.h"
#include "pipeline/importing.h"
#include "pipeline/manifests.h"
#include "pipeline/stack_users.h"
#include "pipeline/update_lock.h"
#include "plan/lock_entries.h"
#include "plan/serving.h"
#include "project/requirements_key.h"

namespace envforge::pipeline {

namespace {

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
  const Relaxations changes = relax ? relax_plan(matrix, file, chosen, workspace.frontend()) : Relaxations();
  const manifest::Manifest wanted = project::parse_with_requirements(file.bytes, file.path, matrix);
  if (!wanted.remarks.empty())
    workspace.frontend().note("Not imported from `requirements`:\n  " + join(wanted.remarks, "\n  "));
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
  const ManifestFile file = open_or_import(workspace, options.manifest, !options.dry_run);
  // --upgrade is also the way to replace a lock that cannot be read.
  using Access = ProjectFiles::Access;
  ProjectFiles files(workspace, file,
                     options.dry_run   ? Access::read
                     : options.upgrade ? Access::replace_lock
                                       : Access::write);
  const host::Hosts hosts = choose_hosts(options.hosts, matrix, workspace.machine().host);
  const StackUsers users = options.prune ? find_stack_users(workspace, options.users) : StackUsers();
  const lock::LockFile before = files.lock();
  const lock::Lock& old = before.content();
  sources::Supplier supplier = open_supplier(
      workspace, with_manifest(choose_locations(workspace, options.sources), files.manifest(), file.path));
  const build::Consent consent = consent_for(workspace, options.sources);
  ClientSolver solver(matrix, supplier, consent);
  Locked result{files.lock_path()};
  result.changes = update_lock(
      matrix, files, solver, consent,
      {hosts, {.raise_all = options.upgrade, .prune = options.prune}, false, options.relax, false});
  if (!options.dry_run) files.save();
  if (!options.dry_run && !result.changes.empty())
    workspace.frontend().note("Wrote these changes to " + file.path.string());

  const lock::LockFile& lock = files.lock();
  result.changed = lock.text() != before.text();
  result.moves = changes_between(old, lock.content());
  result.users = users_of_dropped(users, old, lock.content());
  result.outdated = lock.content().outdated;
  for (const lock::Entry& entry : lock.content().entries) {
    Strings takers;
    for (const host::Host& host : hosts) {
      if (plan::entry_for(lock.content(), matrix, files.manifest(), host) == &entry)
        takers.push_back(host.name);
    }
    result.entries.push_back({entry, takers});
  }
  return result;
}

}  // namespace envforge::pipeline
