#include "lab/mirror_pruning.h"

#include "lab/mirror_indexes.h"
#include "os/disk.h"
#include "os/file_lock.h"
#include "supply/extensions.h"
#include "supply/pip_files.h"

namespace envforge::lab {

namespace {

bool is_index_file(const std::string& path) {
  const std::string name = fs::path(path).filename();
  return name.starts_with('.') || name.starts_with("repodata") || name.ends_with(".json") ||
         name == "index.html" || path == list_of_hashes;
}

}  // namespace

std::set<std::string> files_for(const fs::path& mirror, const lock::Entry& entry,
                                const Strings& extension_keys) {
  std::set<std::string> paths;
  Strings notes;
  for (const Package& package : entry.packages()) {
    if (!package.is_direct())
      paths.insert(present(mirror / package.second_mirror_path()) ? package.second_mirror_path()
                                                                  : package.mirror_path());
    if (package.is_direct() || package.is_source())
      notes.push_back(built_note_path(package, entry.choice.stack.python, entry.platform));
  }
  for (const std::string& key : extension_keys) notes.push_back(extension_note_path(key));
  for (const std::string& note : notes) {
    const Strings hash_and_wheel = words(try_read_file(mirror / note).value_or(""));
    if (hash_and_wheel.size() == 2)
      paths.insert({note, (fs::path(note).parent_path() / hash_and_wheel[1]).lexically_normal()});
  }
  return paths;
}

std::map<std::string, std::uint64_t> prune_mirror(const fs::path& mirror,
                                                  const std::function<std::set<std::string>()>& kept,
                                                  bool dry_run, Reporter& reporter) {
  std::optional<FileLock> only_writer;
  if (!dry_run)
    only_writer =
        FileLock::wait(mirror / ".lock", FileLock::Mode::exclusive, reporter, "filling this mirror");
  const std::set<std::string> needed = kept();
  std::map<std::string, std::uint64_t> unneeded;
  for (const std::string part : package_folders) {
    for (const std::string& file : is_folder(mirror / part) ? files_under(mirror / part) : Strings()) {
      const std::string path = fs::path(part) / file;
      // A link may lead to a folder that holds needed files.
      if (!needed.contains(path) && !is_index_file(path) && !is_folder(mirror / path))
        unneeded[path] = status_of(mirror / path).size;
    }
  }
  if (dry_run) return unneeded;
  // The indexes go first, so that none ever names a file that is gone.
  take_out_of_listings(mirror, [&](const std::string& path) { return unneeded.contains(path); });
  for (const auto& file : unneeded) {
    disk::remove(mirror / file.first);
    for (fs::path up = fs::path(file.first).parent_path(); up.has_parent_path(); up = up.parent_path())
      disk::remove_if_empty(mirror / up);
  }
  return unneeded;
}

}  // namespace envforge::lab
