#include "commands/lock.h"

#include "commands/import.h"
#include "plan/lock_entries.h"
#include "plan/serving.h"
#include "sync/update_lock.h"
#include "workspace/stack_users.h"

namespace envforge {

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

Locked lock_manifest(Workspace& workspace, const LockOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  const ManifestFile file = open_or_import(workspace, options.manifest, !options.dry_run);
  // --upgrade is also the way to replace a lock that cannot be read.
  using enum ProjectFiles::Access;
  ProjectFiles files(workspace, file, options.dry_run ? read : options.upgrade ? replace_lock : write);
  const host::Hosts hosts = choose_hosts(options.hosts, matrix, workspace.machine().host);
  const StackUsers users = options.prune ? find_stack_users(workspace, options.users) : StackUsers();
  const lock::LockFile before = files.lock();
  const lock::Lock& old = before.content();
  Supplier supplier = open_supplier(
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

}  // namespace envforge
