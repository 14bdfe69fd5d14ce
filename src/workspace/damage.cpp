#include "workspace/damage.h"

#include "activate/bases.h"
#include "activate/drift.h"
#include "activate/launch.h"
#include "activate/stack_table.h"
#include "check/report_json.h"
#include "store/store.h"
#include "util/error.h"
#include "workspace/generations.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

Strings users_of(const Home& home, const Strings& keys, const std::string& except) {
  Strings users;
  for (const std::string& name : keys.empty() ? Strings() : Environment::names(home)) {
    const auto generation = Environment(home, name).current();
    if (name == except || !generation) continue;
    try {
      if (std::ranges::any_of(generation->record_of_all().store,
                              [&](const std::string& key) { return has(keys, key); }))
        users.push_back(name);
    } catch (const NewerFormat&) {
      // Another environment is no reason to stop.
    }
  }
  return users;
}

/// The records that are written after the listing, or that change later.
std::vector<fs::path> damaged_records(const Generation& generation, const plan::Matrix& matrix) {
  std::vector<fs::path> damaged;
  const auto examine = [&](const fs::path& record, const Generation::Parser& parse) {
    std::ranges::copy(generation.damaged_copies(record, parse), std::back_inserter(damaged));
  };
  examine(generation.record_path(), [](const fs::path& file) { parse_record(read_file(file), file); });
  examine(generation.lock_path(), [](const fs::path& file) { lock::read_lock(file); });
  examine(generation.host_path(), [&](const fs::path& file) { read_stored_host(file, matrix); });
  if (present(generation.check_path()) &&
      !check::Json::accept(try_read_file(generation.check_path()).value_or("")))
    damaged.push_back(generation.check_path());
  if (generation.place() > 0) return damaged;

  if (activate::has_damaged_machine(generation.root()))
    damaged.push_back(activate::machine_path(generation.root()));
  // Earlier releases wrote neither the hosts nor the table.
  if (!present(generation.hosts_path()) && !present(generation.spare_of(generation.hosts_path())))
    return damaged;
  examine(generation.hosts_path(), [&](const fs::path& file) { read_served_hosts(file, matrix); });
  const std::optional<activate::StackTable> table =
      activate::read_table(activate::table_path(generation.root()));
  const std::size_t stacks = generation.stacks().size();
  if (!table) damaged.push_back(activate::table_path(generation.root()));
  if (table && table->platforms.size() > stacks) damaged.push_back(generation.stack(stacks).root());
  return damaged;
}

/// A generation at a --prefix stays where it is when its home moves, but the interpreter does not.
bool has_moved(const Home& home, const Generation& generation, const GenerationRecord& record) {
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

void compare_own_files(const Home& home, const plan::Matrix& matrix, const Generation& stack, Depth depth,
                       const std::function<void(std::uint64_t)>& on_read, Verification& result) {
  for (const PackageChange& change : package_changes(stack)) {
    if (std::ranges::find(result.packages, change.text(), &PackageChange::text) == result.packages.end())
      result.packages.push_back(change);
  }
  try {
    const FileChanges changes = changed_files(stack, depth, on_read);
    for (const auto& [path, damage] : changes.damaged) result.damage[stack.root() / path] = damage;
    for (const std::string& path : changes.edited) result.edited.push_back(stack.root() / path);
    for (const auto& [path, package] : changes.overwritten) result.overwritten[stack.root() / path] = package;
    for (const std::string& path : depth == Depth::full ? added_files(stack, stack.listing()) : Strings())
      result.untracked.push_back((stack.root() / path).lexically_relative(stack.whole().root()));
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error&) {
    result.damage[stack.listing_path()] = Damage::changed;
  }
  for (const fs::path& file : damaged_records(stack, matrix))
    result.damage[file] = present(file) ? Damage::changed : Damage::missing;
  for (const fs::path& base : activate::bases_of(stack.root())) {
    if (real_path(base) != base || !present(activate::launch_path(base)))
      result.damage[base] = Damage::missing;
  }
  if (has_moved(home, stack, stack.record())) result.damage[stack.whole().root()] = Damage::moved;
}

/// Counts the listed files, and returns their size.
std::uint64_t measure_listings(const Generation& generation, Verification& result) {
  std::uint64_t size = 0;
  for (const Generation& stack : generation.stacks()) {
    try {
      const Listing listing = stack.listing();
      result.files += listing.size();
      for (const auto& file : listing) size += file.second.size;
    } catch (const Error&) {
      // The comparison reports it.
    }
  }
  return size;
}

}  // namespace

bool has_damaged_steps(const Generation& generation, Depth depth) {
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

Strings damage_in_use(const Home& home, const plan::Matrix& matrix, const Generation& generation,
                      const plan::ServedStacks& stacks) {
  Verification found;
  for (const Generation& stack : generation.stacks())
    compare_own_files(home, matrix, stack, Depth::quick, {}, found);
  const GenerationRecord record = generation.record_of_all();
  std::set<fs::path> entries(record.shared.begin(), record.shared.end());
  for (const plan::ServedStack& stack : stacks) {
    for (const Packages* packages : {&stack.entry.interpreter, &stack.entry.toolchain}) {
      if (!packages->empty() && has(record.store, store::key_of(*packages)))
        entries.insert(home.store() / store::key_of(*packages));
    }
  }
  Strings paths;
  for (const auto& each : found.damage) paths.push_back(each.first);
  for (const fs::path& folder : entries) {
    for (const auto& each : store::damage_of(folder, Depth::quick))
      paths.push_back((folder / "files" / each.first).lexically_normal());
  }
  for (const std::string& key : record.store) {
    if (record.state == GenerationRecord::State::intact && !present(home.store() / key))
      paths.push_back(home.store() / key);
  }
  return paths;
}

Verification compare_with_listings(const Home& home, const plan::Matrix& matrix,
                                   const Environment& environment, const Generation& generation, Depth depth,
                                   Reporter* progress) {
  Verification result;
  std::optional<Task> task;
  // Nearly every file is read twice: here, and in the store.
  if (progress != nullptr)
    task.emplace(*progress, environment.name() + " and its packages in the store",
                 2 * measure_listings(generation, result), Work::reading);
  std::uint64_t bytes_read = 0;
  const std::function<void(std::uint64_t)> on_read = [&](std::uint64_t bytes) {
    if (task) task->reached(bytes_read += bytes);
  };
  const store::Store store(home);
  std::set<std::string> keys;
  std::set<fs::path> borrowed;
  for (const Generation& stack : generation.stacks()) {
    compare_own_files(home, matrix, stack, depth, on_read, result);
    const GenerationRecord record = stack.record();
    borrowed.insert(record.shared.begin(), record.shared.end());
    // A rebuilt record does not know which entries came from a shared store.
    std::ranges::copy_if(record.store, std::inserter(keys, keys.end()), [&](const std::string& key) {
      return record.state == GenerationRecord::State::intact || store.has(key);
    });
  }
  Strings damaged_keys;
  for (const std::string& key : keys) {
    for (const auto& [path, damage] : store::damage_of(store.root() / key, depth, on_read)) {
      result.damage[(store.files(key) / path).lexically_normal()] = damage;
      damaged_keys.push_back(key);
    }
  }
  for (const fs::path& folder : borrowed) {
    for (const auto& [path, damage] : store::damage_of(folder, depth, on_read))
      result.damage[(folder / "files" / path).lexically_normal()] = damage;
  }
  result.sharers = users_of(home, damaged_keys, environment.name());
  return result;
}

}  // namespace envforge
