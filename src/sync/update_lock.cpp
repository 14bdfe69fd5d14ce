#include "sync/update_lock.h"

#include <fmt/format.h>

#include "locking/staleness.h"
#include "sync/lock_search.h"

namespace envforge {

Relaxations update_lock(const plan::Matrix& matrix, ProjectFiles& files, Solver& solver,
                        const build::Consent& consent, const LockRequest& request) {
  if (request.locked) files.read_as_locked();
  const lock::Lock old = files.lock().content();
  const std::optional<Staleness> stale =
      find_staleness(old, matrix, files.manifest(), request.hosts, !request.locked);
  if (stale && request.locked)
    refuse_stale_lock(*stale, old, matrix, files.manifest(), files.path(), request.hosts, request.locked_by);
  if (!stale && !request.relocking.moves_versions() && !request.relocking.prune) return {};
  if (stale && stale->reason != Staleness::Reason::missing && request.says_why)
    solver.reporter().note(fmt::format("Updating {}: {}", files.lock_path().string(), stale->explanation));

  LockSearch search(matrix, files, solver, consent, request);
  if (files.set_lock(search.run()) && request.locked)
    throw bad_input(
        files.lock_path().string() + " would have to change, which " + request.locked_by + " forbids",
        "drop " + request.locked_by);
  return search.changes();
}

}  // namespace envforge
