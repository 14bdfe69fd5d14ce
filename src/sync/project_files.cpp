#include "sync/project_files.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "project/requirements_key.h"
#include "util/hash.h"
#include "workspace/manifests.h"

namespace envforge {

ProjectFiles::ProjectFiles(Workspace& workspace, ManifestFile file, Access access)
    : workspace_(workspace), file_(std::move(file)), lock_path_(lock::lock_path_for(file_.path)) {
  if (access != Access::read) exclude_others();
  if (access != Access::read || file_.bytes.empty()) file_.bytes = read_input(file_.path, "manifest");
  manifest_ = project::parse_with_requirements(file_.bytes, file_.path, workspace.matrix());
  try {
    if (present(lock_path_)) lock_ = lock::LockFile::read(lock_path_);
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error&) {
    if (access != Access::replace_lock) throw;
  }
  bytes_before_ = file_.bytes;
  lock_before_ = try_read_file(lock_path_).value_or("");
}

void ProjectFiles::exclude_others() {
  const Home& home = workspace_.home();
  const fs::path folder = real_path(lock_path_).parent_path();
  const std::string activity = "changing a lock in " + folder.string();
  // The first excludes every user on this node, and the second the other nodes that use this home.
  exclusion_.push_back(FileLock::wait_for_folder(folder, workspace_.frontend(), activity));
  if (is_folder(home.root()) && !home.is_read_only())
    exclusion_.push_back(FileLock::wait(home.lock("project-" + sha256_of(folder.string()).substr(0, 32)),
                                        FileLock::Mode::exclusive, workspace_.frontend(), activity));
}

void ProjectFiles::read_as_locked() {
  if (file_.bytes == bytes_before_ && lock_.content().manifest != manifest::digest(manifest_))
    manifest_ = load_manifest_as_locked(path(), workspace_.matrix());
}

void ProjectFiles::set_manifest(std::string bytes) {
  if (bytes == file_.bytes) return;
  // Renaming a new file over it would work all the same.
  if (!exclusion_.empty() && !status_of(real_path(path())).writable)
    throw bad_input(fmt::format("{} is read-only, so envforge does not change it", path().string()),
                    fmt::format("allow that with `{} {}`", on_windows ? "attrib -r" : "chmod u+w",
                                typed_path(path().string())));
  file_.bytes = std::move(bytes);
  manifest_ = project::parse_with_requirements(file_.bytes, path(), workspace_.matrix());
}

void ProjectFiles::complete_entry(const lock::Entry& entry, const lock::Entry& whole) {
  bool saves = exclusion_.empty();
  if (saves) {
    // Another command may have written the lock while this one was installing.
    exclude_others();
    lock_before_ = try_read_file(lock_path_).value_or("");
    const lock::LockFile now = present(lock_path_) ? lock::LockFile::read(lock_path_) : lock_;
    const std::vector<lock::Entry>& entries = now.content().entries;
    saves = now.content().manifest == lock_.content().manifest &&
            std::ranges::find(entries, lock::digest(entry), lock::digest) != entries.end();
    saves ? void(lock_ = now) : exclusion_.clear();
  }
  lock::Lock changed = lock_.content();
  std::ranges::replace_if(
      changed.entries,
      [&](const lock::Entry& each) { return each.choice == entry.choice && each.platform == entry.platform; },
      whole);
  lock_.update(changed);
  if (saves) release();
}

void ProjectFiles::write(const fs::path& file, const std::string& text,
                         const std::optional<std::string>& before) {
  if (text == before.value_or("")) return;
  if (try_read_file(file).value_or("") != before.value_or(""))
    throw failure(file.string() + " has been changed by something else meanwhile, so nothing was done",
                  "run the command again");
  replaced_.emplace_back(real_path(file), before);
  disk::rewrite_file(file, text);
}

void ProjectFiles::save() {
  write(path(), file_.bytes, bytes_before_);
  bytes_before_ = file_.bytes;
  write(lock_path_, lock_.text(), lock_before_.empty() ? std::nullopt : std::optional(lock_before_));
  lock_before_ = lock_.text();
}

void ProjectFiles::undo() {
  for (const auto& [file, before] : std::exchange(replaced_, {})) {
    if (try_read_file(file) != before) before ? disk::rewrite_file(file, *before) : disk::remove(file);
  }
}

void ProjectFiles::release() {
  try {
    if (!exclusion_.empty()) save();
    for (const auto& each : std::exchange(replaced_, {}))
      workspace_.frontend().note(each.first == real_path(lock_path_)
                                     ? "Wrote " + lock_path_.string()
                                     : "Wrote these changes to " + path().string());
  } catch (const Error& error) {
    // A runbook may lie in a folder that only its author can write.
    if (bytes_before_ != file_.bytes || !disk::is_read_only(real_path(lock_path_).parent_path())) throw;
    workspace_.frontend().warn(fmt::format(
        "{}; going on without it, because the environment or the bundle has its own copy of the lock",
        error.what()));
  }
  exclusion_.clear();
}

}  // namespace envforge
