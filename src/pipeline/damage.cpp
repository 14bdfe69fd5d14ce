#include "pipeline/damage.h"

#include "activate/drift.h"
#include "activate/launch.h"
#include "check/report_json.h"
#include "pipeline/generations.h"
#include "store/store.h"
#include "util/error.h"

namespace envforge::pipeline {

namespace {

Strings users_of(const Home& home, const Strings& keys, const std::string& except) {
  Strings users;
  for (const std::string& name : keys.empty() ? Strings() : prefix::Environment::names(home)) {
    const auto generation = prefix::Environment(home, name).current();
    if (name == except || !generation) continue;
    try {
      if (std::ranges::any_of(generation->record().store,
                              [&](const std::string& key) { return has(keys, key); }))
        users.push_back(name);
    } catch (const NewerFormat&) {
      // Another environment is no reason to stop.
    }
  }
  return users;
}

/// The records that are written after the listing, or that change later.
std::vector<fs::path> damaged_records(const prefix::Generation& generation, const plan::Matrix& matrix) {
  std::vector<fs::path> damaged;
  const auto examine = [&](const fs::path& record, const prefix::Generation::Parser& parse) {
    std::ranges::copy(generation.damaged_copies(record, parse), std::back_inserter(damaged));
  };
  examine(generation.record_path(),
          [](const fs::path& file) { prefix::parse_record(read_file(file), file); });
  examine(generation.lock_path(), [](const fs::path& file) { lock::read_lock(file); });
  examine(generation.host_path(), [&](const fs::path& file) { read_stored_host(file, matrix); });
  if (activate::has_damaged_machine(generation.root()))
    damaged.push_back(activate::machine_path(generation.root()));
  if (present(generation.check_path()) &&
      !check::Json::accept(try_read_file(generation.check_path()).value_or("")))
    damaged.push_back(generation.check_path());
  return damaged;
}

/// A generation at a --prefix stays where it is when its home moves, but the interpreter does not.
bool has_moved(const Home& home, const prefix::Generation& generation, const prefix::Record& record) {
  if (!activate::former_place(generation.root()).empty()) return true;
  try {
    const fs::path interpreter = activate::read_launch(generation.root()).interpreter;
    const std::string key = interpreter.parent_path().parent_path().parent_path().filename();
    return has(record.store, key) && is_folder(home.store() / key) &&
           !is_same_file(interpreter.parent_path().parent_path().parent_path(), home.store() / key);
  } catch (const Error&) {
    // The listing shows that damage.
    return false;
  }
}

}  // namespace

bool has_damaged_steps(const prefix::Generation& generation, Depth depth) {
  try {
    Listing results = generation.listing();
    std::erase_if(results, [](const auto& file) {
      return !file.first.starts_with(std::string(activate::records_folder) + "/build/");
    });
    return !find_damage(generation.root(), results, depth).empty();
  } catch (const Error&) {
    // Nothing speaks against them.
    return false;
  }
}

Verification compare_with_listings(const Home& home, const plan::Matrix& matrix,
                                   const prefix::Environment& environment,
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
  for (const fs::path& file : damaged_records(generation, matrix))
    result.damage[file] = present(file) ? Damage::changed : Damage::missing;
  if (has_moved(home, generation, record)) result.damage[generation.root()] = Damage::moved;
  for (const std::string& key : record.store) {
    // A rebuilt record does not know which entries came from a shared store.
    if (record.state != prefix::Record::State::intact && !store.has(key)) continue;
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
