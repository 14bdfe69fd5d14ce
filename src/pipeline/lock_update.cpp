#include "pipeline/lock_update.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "plan/completeness.h"
#include "plan/lock_entries.h"
#include "util/hash.h"

namespace envforge::pipeline {

std::optional<Staleness> find_staleness(lock::Lock lock, const plan::Matrix& matrix,
                                        const manifest::Manifest& manifest,
                                        const std::vector<host::Host>& hosts, bool may_change) {
  using Reason = Staleness::Reason;
  if (lock.entries.empty()) return {{Reason::missing, "it does not exist"}};
  if (lock.manifest == lock::merged_mark) return {{Reason::merge_conflict, "it has a merge conflict"}};
  if (lock.manifest != manifest::digest(manifest))
    return {{Reason::manifest_changed, "the manifest has changed since it was written"}};
  plan::require_complete(lock, matrix, manifest);
  if (const std::string fault = plan::find_wrong_hash(lock.entries, manifest); !fault.empty())
    return {{Reason::wrong_hash, fault}};
  for (const lock::Entry& entry : lock.entries) {
    // For a lock of release 0.1.0 this is only a guess, which must not refuse it.
    if ((may_change || !entry.folder_inputs().empty()) && plan::folders_need_more({entry}, manifest))
      return {{Reason::manifest_changed,
               "the dependencies of a folder under `pip` have changed since it was written"}};
  }
  for (const host::Host& host : hosts) {
    if (plan::entry_for(lock, matrix, manifest, host) == nullptr)
      return {{Reason::no_entry_for_host,
               fmt::format("none of its entries fits {} ({})", host.name, host.summary())}};
  }
  if (may_change && plan::add_gpus(lock, matrix, manifest, hosts))
    return {{Reason::new_gpu, "there is a new kind of GPU to build for"}};
  return std::nullopt;
}

LockUpdate::LockUpdate(const fs::path& manifest_path, const manifest::Manifest& manifest,
                       const plan::Matrix& matrix, std::vector<host::Host> hosts, bool must_be_current)
    : path_(lock::lock_path_for(manifest_path)), hosts_(std::move(hosts)) {
  if (present(path_)) lock_ = lock::LockFile::read(path_);
  stale_ = find_staleness(lock_.content(), matrix, manifest, hosts_, !must_be_current);
  if (!stale_ || !must_be_current) return;
  // If no stack fits at all, locking again would not help.
  require_plan(matrix, manifest, hosts_);
  for (const host::Host& host :
       stale_->reason == Staleness::Reason::no_entry_for_host ? hosts_ : host::Hosts()) {
    const auto is_for_it = [&](const lock::Entry& entry) {
      return entry.platform.is_same_kind(host.platform);
    };
    if (std::ranges::any_of(lock_.content().entries, is_for_it)) continue;
    std::string options = " --arch " + host.platform.processor_name();
    if (!host.driver.empty()) options += " --driver " + host.driver.text();
    for (const Capability gpu : host.capabilities()) options += " --gpu " + capability_text(gpu);
    throw Error(
        ErrorKind::no_stack,
        fmt::format("{} has no entry for {}, which {} is", path_.string(), host.platform.name(), host.name),
        fmt::format("run `envforge lock {}{}` on any machine", typed_path(manifest_path.string()), options));
  }
  throw Error(
      stale_->reason == Staleness::Reason::no_entry_for_host ? ErrorKind::no_stack : ErrorKind::bad_input,
      fmt::format("cannot use {} with --locked: {}", path_.string(), stale_->explanation),
      stale_->reason == Staleness::Reason::wrong_hash
          ? "check where the locked file has come from, and which hash is right; `envforge lock` then looks "
            "for a file that has it"
      : stale_->reason == Staleness::Reason::merge_conflict
          ? "run `envforge lock`, which resolves it and keeps the versions of both sides"
          : "run `envforge lock` with this machine's host file, or drop --locked");
}

void LockUpdate::serve(const host::Hosts& hosts, const plan::Matrix& matrix,
                       const manifest::Manifest& manifest) {
  if (hosts.size() == hosts_.size()) return;
  hosts_ = hosts;
  stale_ = find_staleness(lock_.content(), matrix, manifest, hosts_, true);
}

ProjectLock lock_project(const Home& home, const fs::path& manifest_path, Reporter& reporter) {
  const fs::path folder = real_path(lock::lock_path_for(manifest_path)).parent_path();
  const std::string activity = "changing a lock in " + folder.string();
  ProjectLock locks{FileLock::wait_for_folder(folder, reporter, activity)};
  if (is_folder(home.root()) && !home.is_read_only())
    locks.across_nodes = FileLock::wait(home.lock("project-" + sha256_of(folder.string()).substr(0, 32)),
                                        FileLock::Mode::exclusive, reporter, activity);
  return locks;
}

const lock::LockFile& LockUpdate::finish(const Locker& locker, const RelockOptions& options) {
  if (!stale_ && !options.moves_versions()) return lock_;
  if (stale_ && stale_->reason != Staleness::Reason::missing && !is_held_back_)
    locker.reporter().note(fmt::format("Updating {}: {}", path_.string(), stale_->explanation));
  stale_.reset();
  if (lock_.update(relock(locker, lock_.content(), hosts_, options))) write(locker.reporter());
  return lock_;
}

const lock::LockFile& LockUpdate::replace(const lock::Entry& entry, const lock::Entry& whole,
                                          const Home& home, Reporter& reporter) {
  std::optional<ProjectLock> only_writer;
  bool is_still_ours = true;
  if (!is_held_back_) {
    // Another command may have written the lock while this one was installing.
    only_writer = lock_project(home, path_, reporter);
    const lock::LockFile now = present(path_) ? lock::LockFile::read(path_) : lock_;
    const std::vector<lock::Entry>& entries = now.content().entries;
    is_still_ours = now.content().manifest == lock_.content().manifest &&
                    std::ranges::find(entries, lock::digest(entry), lock::digest) != entries.end();
    if (is_still_ours) lock_ = now;
  }
  lock::Lock changed = lock_.content();
  std::ranges::replace_if(
      changed.entries,
      [&](const lock::Entry& each) { return each.choice == entry.choice && each.platform == entry.platform; },
      whole);
  if (lock_.update(changed) && is_still_ours) write(reporter);
  return lock_;
}

void LockUpdate::write(Reporter& reporter) const {
  if (is_held_back_) return;
  try {
    disk::rewrite_file(path_, lock_.text());
    reporter.note("Wrote " + path_.string());
  } catch (const Error& error) {
    // A runbook may lie in a folder that only its author can write.
    if (!disk::is_read_only(real_path(path_).parent_path())) throw;
    reporter.warn(fmt::format("{}; continuing, because an environment or a bundle keeps a copy of its lock",
                              error.what()));
  }
}

}  // namespace envforge::pipeline
