#include "locking/staleness.h"

#include <fmt/format.h>

#include "lock/lock_file.h"
#include "locking/no_stack.h"
#include "plan/completeness.h"
#include "plan/lock_entries.h"

namespace envforge {

std::optional<Staleness> find_staleness(lock::Lock lock, const plan::Matrix& matrix,
                                        const manifest::Manifest& manifest,
                                        const std::vector<host::Host>& hosts, bool may_change) {
  using Reason = Staleness::Reason;
  if (lock.entries.empty()) return {{Reason::missing, "it does not exist"}};
  if (lock.manifest == lock::merged_mark) return {{Reason::merge_conflict, "it has a merge conflict"}};
  if (lock.manifest != manifest::digest(manifest))
    return {{Reason::manifest_changed, !manifest.base
                                           ? "the manifest has changed since it was written"
                                           : "the manifest or its base has changed since it was written"}};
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
               fmt::format("none of its entries fits {} ({})", host.label(), host.summary())}};
  }
  if (may_change && plan::add_gpus(lock, matrix, manifest, hosts))
    return {{Reason::new_gpu, "there is a new kind of GPU to build for"}};
  return std::nullopt;
}

void refuse_stale_lock(const Staleness& stale, const lock::Lock& lock, const plan::Matrix& matrix,
                       const manifest::Manifest& manifest, const fs::path& manifest_path,
                       const host::Hosts& hosts, const std::string& option) {
  const std::string path = lock::lock_path_for(manifest_path);
  // If no stack fits at all, locking again would not help.
  require_plan(matrix, manifest, hosts);
  for (const host::Host& host :
       stale.reason == Staleness::Reason::no_entry_for_host ? hosts : host::Hosts()) {
    const auto is_for_it = [&](const lock::Entry& entry) {
      return entry.platform.is_same_kind(host.platform);
    };
    if (std::ranges::any_of(lock.entries, is_for_it)) continue;
    std::string options = " --arch " + host.platform.processor_name();
    if (!host.driver.empty()) options += " --driver " + host.driver.text();
    for (const Capability gpu : host.capabilities()) options += " --gpu " + capability_text(gpu);
    throw Error(
        ErrorKind::no_stack,
        fmt::format("{} has no entry for {}, the platform of {}", path, host.platform.name(), host.label()),
        fmt::format("run `envforge lock {}{}` on any machine", typed_path(manifest_path.string()), options));
  }
  throw Error(
      stale.reason == Staleness::Reason::no_entry_for_host ? ErrorKind::no_stack : ErrorKind::bad_input,
      fmt::format("cannot use {} with {}: {}", path, option, stale.explanation),
      stale.reason == Staleness::Reason::wrong_hash
          ? "check where the locked file has come from, and which hash is right; `envforge lock` then looks "
            "for a file that has it"
      : stale.reason == Staleness::Reason::merge_conflict
          ? "run `envforge lock`, which resolves it and keeps the versions of both sides"
          : "run `envforge lock` here, or elsewhere with this machine's host file; or leave out " + option);
}

}  // namespace envforge
