#include "plan/lock_entries.h"

#include <set>

namespace envforge::plan {

const lock::Entry* entry_for(const lock::Lock& lock, const Matrix& matrix, const manifest::Manifest& manifest,
                             const host::Host& host) {
  return entry_among(lock.entries, matrix, manifest, host);
}

const lock::Entry* entry_among(const std::vector<lock::Entry>& entries, const Matrix& matrix,
                               const manifest::Manifest& manifest, const host::Host& host) {
  std::vector<const lock::Entry*> usable;
  std::vector<Choice> choices;
  for (const lock::Entry& entry : entries) {
    if (!host.platform.can_run(entry.platform)) continue;
    usable.push_back(&entry);
    choices.push_back(entry.choice);
  }
  const auto index = pick(matrix, manifest, choices, host);
  return index ? usable[*index] : nullptr;
}

std::vector<lock::Entry> entries_taken(const lock::Lock& lock, const Matrix& matrix,
                                       const manifest::Manifest& manifest, const host::Hosts& hosts) {
  std::set<const lock::Entry*> taken;
  for (const host::Host& host : hosts) taken.insert(entry_for(lock, matrix, manifest, host));
  std::vector<lock::Entry> entries;
  std::ranges::copy_if(lock.entries, std::back_inserter(entries),
                       [&](const lock::Entry& entry) { return taken.contains(&entry); });
  return entries;
}

bool add_gpus(lock::Entry& entry, const Matrix& matrix, const manifest::Manifest& manifest,
              const std::vector<host::Host>& hosts) {
  if (manifest.steps.empty() && entry.toolchain.empty()) return false;
  std::set<Capability> gpus(entry.gpus.begin(), entry.gpus.end());
  for (const host::Host& host : hosts) {
    if (has_error(check_fit(matrix, manifest, entry.choice, host))) continue;
    for (const host::Gpu& gpu : host.gpus) gpus.insert(gpu.capability);
  }
  const bool grew = gpus.size() > entry.gpus.size();
  entry.gpus.assign(gpus.begin(), gpus.end());
  return grew;
}

bool add_gpus(lock::Lock& lock, const Matrix& matrix, const manifest::Manifest& manifest,
              const std::vector<host::Host>& hosts) {
  bool grew = false;
  for (const host::Host& host : hosts) {
    const lock::Entry* taken = entry_for(lock, matrix, manifest, host);
    for (lock::Entry& entry : lock.entries) {
      if (&entry == taken && add_gpus(entry, matrix, manifest, {host})) grew = true;
    }
  }
  return grew;
}

}  // namespace envforge::plan
