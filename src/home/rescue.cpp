#include "home/rescue.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "os/file_hash.h"

namespace envforge {
namespace {

/// A small file is copied, so that no later edit through another of its names reaches the saved one.
void save(const fs::path& from, const fs::path& to) {
  const fs::path draft = to.parent_path() / ".envforge-part";
  disk::remove(draft);
  const bool is_large = status_of(from).size >= (1U << 20U);
  is_large || is_private_to_others(from) ? disk::link_or_copy(from, draft) : disk::copy_as_it_is(from, draft);
  disk::rename(draft, to);
}

bool has_room_for(const fs::path& folder, const std::string& file) {
  for (fs::path up = fs::path(file).parent_path(); !up.empty(); up = up.parent_path()) {
    if (present(folder / up) && status_of(folder / up).kind != FileStatus::Kind::folder) return false;
  }
  return !present(folder / file);
}

}  // namespace

fs::path rescue(const Home& home, const std::string& owner, const std::string& detail, const fs::path& root,
                Strings files) {
  fs::path folder;
  int folders = 0;
  for (const std::string& name : names_in(home.rescued())) {
    const auto is_there = [&](const std::string& file) {
      return have_same_contents(root / file, home.rescued() / name / file);
    };
    if (name.starts_with(owner + "-") && std::erase_if(files, is_there) > 0) {
      folder = home.rescued() / name;
      ++folders;
    }
  }
  if (!files.empty()) {
    ++folders;
    const std::string name = owner + "-" + detail;
    const auto has_room = [&](const std::string& file) { return has_room_for(folder, file); };
    folder = home.rescued() / name;
    for (int copy = 2; !std::ranges::all_of(files, has_room); ++copy)
      folder = home.rescued() / fmt::format("{}.{}", name, copy);
  }
  for (const std::string& file : files) {
    disk::make_folders_like(root, folder, file);
    save(root / file, folder / file);
  }
  if (folder.empty()) return folder;
  // Files that are there already may be from a run that was killed before it had synced them.
  disk::sync_tree(folder);
  for (const fs::path& above : {home.rescued(), home.root()}) disk::sync_folder(above);
  return folders > 1 ? home.rescued() : folder;
}

}  // namespace envforge
