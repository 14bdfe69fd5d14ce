#include "prefix/removal.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "os/disk.h"
#include "os/file_in_use.h"
#include "prefix/contents.h"
#include "util/error.h"

namespace envforge::prefix {
namespace {

/// The other generations' listings stand in for one that is damaged, since a repair makes the same files
/// again.
Strings guess_untracked_files(const Environment& environment, const Generation& generation) {
  Listing ours;
  for (const Generation& other : environment.generations()) {
    try {
      for (const Generation& stack : other.stacks()) ours.merge(stack.listing());
    } catch (const Error&) {
      // Then more is rescued than need be.
    }
  }
  Strings files = untracked_files(generation, ours);
  std::erase_if(files,
                [&](const std::string& file) { return !status_of(generation.root() / file).sole_name; });
  return files;
}

void rescue(const Home& home, const Environment& environment, const Generation& generation,
            Reporter& reporter) {
  Strings files;
  try {
    files = untracked_files(generation);
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error&) {
    files = guess_untracked_files(environment, generation);
  }
  if (files.empty()) return;
  std::string name = fmt::format("{}-{}", environment.name(), generation.number());
  if (generation.place() > 0) name += fmt::format("-stack{}", generation.place() + 1);
  fs::path folder = home.rescued() / name;
  for (int copy = 2; present(folder); ++copy) folder = home.rescued() / fmt::format("{}.{}", name, copy);
  for (const std::string& file : files) disk::move_file(generation.root() / file, folder / file);
  disk::sync_tree(folder);
  reporter.warn(fmt::format("moved {} that envforge did not make to {}", counted(files.size(), "file"),
                            folder.string()));
}

}  // namespace

std::optional<FileLock> lock_if_unused(const Generation& generation) {
  return FileLock::attempt(activate::in_use_path(generation.root()), FileLock::Mode::exclusive);
}

void delete_generation(const Home& home, const Environment& environment, const Generation& generation,
                       Reporter& reporter) {
  if (generation.is_complete()) {
    for (const Generation& stack : generation.stacks()) rescue(home, environment, stack, reporter);
    disk::remove(generation.spare_of(generation.record_path()));
    disk::remove(generation.record_path());
    disk::sync_folder(generation.records());
  }
  disk::remove(activate::launch_path(generation.root()));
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

}  // namespace envforge::prefix
