#include "cleanup/removal.h"

#include "activate/launch.h"
#include "generation/rescuing.h"
#include "os/disk.h"
#include "os/file_in_use.h"
#include "os/system.h"
#include "os/thread_pool.h"

namespace envforge {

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
  // Nearly all the files are in site-packages, unless a link stands in its place.
  if (const fs::path site = generation.site_packages();
      !site.empty() &&
      real_path(site) == real_path(generation.root()) / site.lexically_relative(generation.root())) {
    const Strings names = names_in(site);
    ThreadPool(usable_cores() - 1).for_each(names.size(), [&](std::size_t i) {
      disk::remove(site / names[i]);
    });
  }
  // The records go last: while they are there, a later run knows that the rest is ours to delete.
  for (const std::string& name : names_in(generation.root())) {
    if (name != activate::records_folder) disk::remove(generation.root() / name);
  }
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
