#include "pipeline/damage.h"

#include "store/store.h"
#include "util/error.h"

namespace envforge::pipeline {

namespace {

Strings users_of(const Home& home, const Strings& keys, const std::string& except) {
  Strings users;
  for (const std::string& name : keys.empty() ? Strings() : prefix::Environment::names(home)) {
    const auto generation = prefix::Environment(home, name).current();
    if (name == except || !generation) continue;
    if (std::ranges::any_of(generation->record().store,
                            [&](const std::string& key) { return has(keys, key); }))
      users.push_back(name);
  }
  return users;
}

}  // namespace

Verification compare_with_listings(const Home& home, const prefix::Environment& environment,
                                   const prefix::Generation& generation, Depth depth, Reporter* progress) {
  Verification result;
  std::optional<Task> task;
  std::uint64_t bytes_read = 0;
  const std::function<void(std::uint64_t)> on_read = [&](std::uint64_t bytes) {
    if (task) task->reached(bytes_read += bytes);
  };
  result.packages = prefix::package_changes(generation);
  try {
    const Listing listing = generation.listing();
    result.files = listing.size();
    std::uint64_t size = 0;
    for (const auto& file : listing) size += file.second.size;
    // Nearly every file is read twice: here, and in the store.
    if (progress != nullptr) task.emplace(*progress, environment.name(), 2 * size, Work::reading);
    for (const auto& [path, damage] : prefix::damaged_files(generation, depth, on_read))
      result.damage[generation.root() / path] = damage;
    if (depth == Depth::full) result.untracked = prefix::untracked_files(generation);
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error&) {
    result.damage[generation.listing_path()] = Damage::changed;
  }
  const store::Store store(home);
  Strings damaged_keys;
  const prefix::Record record = generation.record();
  for (const std::string& key : record.store) {
    for (const auto& [path, damage] : store::damage_of(store.root() / key, depth, on_read)) {
      result.damage[(store.files(key) / path).lexically_normal()] = damage;
      damaged_keys.push_back(key);
    }
  }
  for (const fs::path folder : record.shared) {
    for (const auto& [path, damage] : store::damage_of(folder, depth, on_read))
      result.damage[(folder / "files" / path).lexically_normal()] = damage;
  }
  result.sharers = users_of(home, damaged_keys, environment.name());
  return result;
}

}  // namespace envforge::pipeline
