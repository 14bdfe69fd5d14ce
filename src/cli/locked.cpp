#include "cli/locked.h"

#include <fmt/format.h>

#include "os/disk.h"

namespace envforge::cli {

Options locked_option() {
  return {{"--locked", Option::Kind::flag, "Fail rather than write or change the lock"}};
}

LockFile::LockFile(const fs::path& manifest_path, const manifest::Manifest& manifest,
                   const plan::Matrix& matrix, const std::vector<host::Host>& hosts, bool must_be_current)
    : path_(lock::lock_path_for(manifest_path)), hosts_(hosts), stale_("it does not exist") {
  if (present(path_)) {
    lock_ = lock::read_lock(path_);
    stale_ = pipeline::staleness(lock_, matrix, manifest, hosts);
  }
  if (stale_.empty() && !must_be_current && lock::add_gpus(lock_, matrix, manifest, hosts))
    stale_ = "there is a new kind of GPU to build for";
  if (stale_.empty() || !must_be_current) return;
  if (const plan::Plan plan = plan::make_plan(matrix, manifest, hosts); !plan.ok())
    throw pipeline::NoStack(plan);
  throw Error(stale_.starts_with("none") ? Exit::no_stack : Exit::bad_input,
              fmt::format("the lock must be followed, but {} cannot be used: {}", path_.string(), stale_),
              "run `envforge lock` with this machine's host file, or drop --locked");
}

const lock::Lock& LockFile::current(const pipeline::Locker& locker, Terminal& terminal) {
  if (stale_.empty()) return lock_;
  if (present(path_)) terminal.note(fmt::format("Updating {}: {}", path_.string(), stale_));
  lock_ = locker.update(lock_, hosts_);
  stale_.clear();
  try {
    disk::replace_file(real_path(path_), lock::format_lock(lock_));
    terminal.note("Wrote " + path_.string());
  } catch (const Error& error) {
    // A runbook may lie in a folder that only its author can write.
    if (!disk::is_read_only(real_path(path_).parent_path())) throw;
    terminal.warn(
        fmt::format("{}; going on, as an environment or a bundle keeps a copy of its lock", error.what()));
  }
  return lock_;
}

}  // namespace envforge::cli
