#include "home/scratch.h"

#include "os/disk.h"
#include "os/interrupt.h"
#include "util/error.h"

namespace envforge {

namespace {

constexpr std::string_view scratch_prefix = "work-";

/// Held shared while a scratch folder is made and locked, so that a sweep never sees one in between.
FileLock gate(const fs::path& parent, FileLock::Mode mode) {
  for (;;) {
    if (auto lock = FileLock::attempt(parent / ".gate", mode)) return std::move(*lock);
    interruptible_sleep(std::chrono::milliseconds(1));
  }
}

}  // namespace

Scratch::Scratch(const fs::path& parent) {
  make_in(parent);
}

Scratch::Scratch(const fs::path& parent, const fs::path& temporary) {
  try {
    make_in(parent);
  } catch (const Error&) {
    if (!path_.empty()) disk::try_remove(path_);
    path_ = disk::make_private_folder(temporary, "envforge-");
  }
}

void Scratch::make_in(const fs::path& parent) {
  const FileLock making = gate(parent, FileLock::Mode::shared);
  path_ = disk::make_private_folder(parent, scratch_prefix);
  lock_ = FileLock::attempt(path_ / ".owner", FileLock::Mode::exclusive);
}

Scratch::~Scratch() {
  // Closed first: NFS cannot remove a folder that holds an open file.
  lock_.reset();
  disk::try_remove(path_);
}

std::vector<fs::path> Scratch::abandoned(const fs::path& parent) {
  std::vector<fs::path> folders;
  for (const std::string& name : may_list(parent) ? names_in(parent) : Strings()) {
    if (name.starts_with(scratch_prefix) && may_list(parent / name) &&
        !FileLock::is_held(parent / name / ".owner"))
      folders.push_back(parent / name);
  }
  return folders;
}

void Scratch::for_each_abandoned(const fs::path& parent, const std::function<void(const fs::path&)>& visit) {
  if (!present(parent)) return;
  Strings names;
  {
    const FileLock listing = gate(parent, FileLock::Mode::exclusive);
    names = names_in(parent);
  }
  for (const std::string& name : names) {
    if (!name.starts_with(scratch_prefix)) continue;
    try {
      auto owner = FileLock::attempt(parent / name / ".owner", FileLock::Mode::exclusive);
      if (!owner) continue;
      // On Windows, a deleted file can keep its folder for as long as it is open. The owner never comes back.
      if (on_windows) owner.reset();
      visit(parent / name);
    } catch (const Error&) {
      // Its owner, just finishing, may be removing it too.
      if (present(parent / name / ".owner")) throw;
    }
  }
}

}  // namespace envforge
