#include "sync/update_lock.h"

#include <fmt/format.h>

#include "locking/staleness.h"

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

  ManifestFile file{files.path(), files.bytes()};
  const Relaxed relocked =
      request.relax ? relax_and_lock(matrix, file, request.hosts, solver, consent, old, request.relocking)
                    : Relaxed{{},
                              value_or_raise(relock(Locker(matrix, files.manifest(), solver, consent), old,
                                                    request.hosts, request.relocking))};
  files.set_manifest(file.bytes);
  if (files.set_lock(relocked.lock) && request.locked)
    throw bad_input(
        files.lock_path().string() + " would have to change, which " + request.locked_by + " forbids",
        "drop " + request.locked_by);
  return relocked.changes;
}

}  // namespace envforge
