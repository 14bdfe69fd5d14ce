#include "cleanup/removal.h"

#include "activate/launch.h"
#include "generation/rescuing.h"
#include "os/disk.h"
#include "os/file_in_use.h"
#include "os/thread_pool.h"

namespace envforge {

namespace {

/// Removes these entries of a folder. Down to `depth`, those of each folder are shared among the threads.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
void remove_side_by_side(const fs::path& folder, const Strings& names, unsigned depth, ThreadPool& pool) {
  pool.for_each(names.size(), [&](std::size_t i) {
    const fs::path path = folder / names[i];
    if (depth > 0 && status_of(path).kind == FileStatus::Kind::folder)
      remove_side_by_side(path, names_in(path), depth - 1, pool);
    disk::remove(path);
  });
}

}  // namespace

std::optional<FileLock> lock_if_unused(const Generation& generation) {
  return FileLock::attempt(activate::in_use_path(generation.root()), FileLock::Mode::exclusive);
}

void delete_generation(const Home& home, const Environment& environment, const Generation& generation,
                       Reporter& reporter) {
  if (generation.is_complete()) {
    for (const Generation& stack : generation.stacks())
      rescue_before_deleting(home, environment, stack, reporter);
    disk::remove(generation.spare_of(generation.record_path()));
    disk::remove(generation.record_path());
    disk::sync_folder(generation.records());
  }
  disk::remove(activate::launch_path(generation.root()));
  // The records go last: while they are there, a later run knows that the rest is ours to delete.
  Strings names = names_in(generation.root());
  std::erase(names, activate::records_folder);
  // Freeing a folder may wait for the disk or the server, so more threads than cores help.
  ThreadPool pool(8);
  remove_side_by_side(generation.root(), names, 5, pool);
  // On NFS and Windows our own lock can keep one file alive, so callers try again once they have let go.
  disk::try_remove(generation.root());
}

std::size_t remove_environment(const Home& home, const Environment& environment, Reporter& reporter) {
  const FileLock lock = environment.lock(reporter);
  environment.unlink();
  std::size_t in_use = 0;
  for (const Generation& generation : environment.generations()) {
    auto taken = lock_if_unused(generation);
    if (!taken) {
      ++in_use;
      continue;
    }
    try {
      delete_generation(home, environment, generation, reporter);
      taken.reset();
      disk::try_remove(generation.root());
    } catch (const FileInUse&) {
      ++in_use;
    }
  }
  environment.tidy();
  return in_use;
}

}  // namespace envforge
