#include "store/store.h"

#include <fmt/format.h>

#include "home/rescue.h"
#include "os/disk.h"
#include "util/error.h"

namespace envforge::store {
namespace {

constexpr std::size_t hash_digits = 32;

/// A folder through which a user could change what the others run. Files are read-only, and have one owner.
fs::path open_to_others(const fs::path& entry) {
  const auto is_open = [](const fs::path& folder) {
    const fs::perms mode = permissions_of(folder);
    return (mode & (fs::perms::group_write | fs::perms::others_write)) != fs::perms::none &&
           (mode & fs::perms::sticky_bit) == fs::perms::none;
  };
  for (fs::path up = entry; up.has_relative_path(); up = up.parent_path()) {
    // Above the store, a folder of the administrators' group is the site's own choice.
    const bool above = !is_within(up, entry.parent_path().parent_path());
    if (is_open(up) && (!above || (permissions_of(up) & fs::perms::others_write) != fs::perms::none))
      return up;
  }
  for (const fs::path& inner : folders_under(entry)) {
    if (is_open(inner)) return inner;
  }
  return {};
}

/// An interpreter or a compiler has its own folder written into its files. micromamba's history says which
/// folder that was.
bool has_been_moved(const fs::path& files) {
  constexpr std::string_view before = " --relocate-prefix ";
  const std::string history = try_read_file(files / "conda-meta/history").value_or("");
  const auto start = history.find(before);
  const auto end = history.find(" --file explicit.txt", start);
  if (end == std::string::npos) return false;
  return !is_same_file(history.substr(start + before.size(), end - start - before.size()), files);
}

bool is_key(std::string_view name) {
  return name.size() > hash_digits &&
         name.find_last_not_of("0123456789abcdef") == name.size() - hash_digits - 1;
}

}  // namespace

std::map<std::string, Damage> damage_of(const fs::path& folder, Depth depth,
                                        const std::function<void(std::uint64_t)>& on_read) {
  Listing recorded;
  try {
    recorded = read_listing(folder / "listing");
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error&) {
    return {{"../listing", may_list(folder) ? Damage::changed : Damage::missing}};
  }
  if (has_been_moved(folder / "files")) return {{".", Damage::moved}};
  return find_damage(folder / "files", recorded, depth, on_read);
}

std::map<std::string, Damage> Store::damage(const std::string& key, Depth depth) const {
  return damage_of(folder(key), depth);
}

bool Store::borrow(const std::string& key, Depth depth, Reporter& reporter) {
  if (borrowed_.contains(key)) return true;
  if (home_.shared_store().empty() || home_.is_shared_store() || has(key) || envforge::has(refused_, key))
    return false;
  const fs::path entry = home_.shared_store() / key;
  if (!may_list(home_.shared_store()) || !present(entry)) return false;
  std::string fault;
  if (!may_list(entry) || (present(entry / "listing") && !try_read_file(entry / "listing"))) {
    fault = "it cannot be read (`chmod -R a+rX` on the store would help)";
  } else if (const fs::path open = open_to_others(entry); !open.empty()) {
    fault = open.string() + " can be written by others than its owner";
  } else if (!damage_of(entry, depth).empty()) {
    fault = "it is damaged";
  }
  if (fault.empty()) return borrowed_.emplace(key, entry).second;
  refused_.push_back(key);
  reporter.warn(fmt::format("not using the shared {}, because {}; tell its administrator", key, fault));
  return false;
}

Strings Store::keys() const {
  Strings names = names_in(home_.store());
  std::erase_if(names, [](const std::string& name) { return !is_key(name); });
  return names;
}

namespace {

void make_store(const fs::path& store) {
  disk::make_folders(store);
  for (const fs::path& folder : {store, store.parent_path()}) {
    const fs::perms mode = permissions_of(folder);
    const fs::perms wanted = (mode | fs::perms(0555)) & ~(fs::perms::group_write | fs::perms::others_write);
    if (mode != wanted) disk::set_permissions(folder, wanted);
  }
}

/// Hashes the files that `known` lacks, and makes them read-only.
Listing protect_and_list(const fs::path& tree, const Listing& known, ThreadPool& pool) {
  Listing listing = scan_tree(tree, known, pool);
  for (const auto& [path, record] : listing) {
    const auto written = known.find(path);
    if (written == known.end() && !record.is_link()) disk::make_read_only(tree / path, record.executable);
    if (written != known.end() && written->second.size != record.size)
      throw failure(fmt::format("{} has {} of the {} bytes that were written to it", (tree / path).string(),
                                record.size, written->second.size),
                    "check the free space and your quota, then run the command again");
  }
  return listing;
}

/// Makes `entry` the folder that the store will have.
void prepare_entry(const fs::path& tree, const Listing& known, const fs::path& entry, ThreadPool& pool) {
  disk::make_folders(entry);
  disk::rename(tree, entry / "files");
  disk::write_new(entry / "listing", format_listing(protect_and_list(entry / "files", known, pool)), 0444);
  // Whatever the umask, in case this is the store that a lab shares.
  for (const fs::path& folder : folders_under(entry)) {
    if (permissions_of(folder) != fs::perms(0755)) disk::set_permissions(folder, fs::perms(0755));
  }
  // The listing shows whether the umask has taken anything from the files.
  if (permissions_of(entry / "listing") != fs::perms(0444)) {
    for (const std::string& file : files_under(entry)) disk::let_everyone_read(entry / file);
  }
}

}  // namespace

void Store::publish(const std::string& key, const fs::path& tree, const Listing& known,
                    ThreadPool& pool) const {
  publish({{key, tree, known}}, pool);
}

void Store::publish(const std::vector<NewEntry>& entries, ThreadPool& pool) const {
  const Scratch work(home_.scratch());
  const auto draft = [&](std::size_t i) { return work.path() / "entries" / std::to_string(i); };
  pool.for_each(entries.size(),
                [&](std::size_t i) { prepare_entry(entries[i].tree, entries[i].known, draft(i), pool); });
  disk::sync_tree(work.path() / "entries");

  make_store(home_.store());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string& key = entries[i].key;
    // A damaged interpreter may be running jobs, so its path is not left empty even for a moment.
    if (has(key) && disk::exchange(draft(i), home_.store() / key)) continue;
    if (has(key)) discard({key});
    disk::rename(draft(i), home_.store() / key);
  }
  for (const fs::path& folder : {home_.store(), home_.store().parent_path(), home_.root()})
    disk::sync_folder(folder);
}

void Store::rescue_changes(const std::string& key, Reporter& reporter) const {
  const fs::path root = files(key);
  if (!is_folder(root / "conda-meta")) return;
  Listing recorded;
  try {
    recorded = listing(key);
  } catch (const Error&) {
    // Nothing tells the user's files from the packages' own.
    return;
  }
  Strings changed = files_under(root);
  std::erase_if(changed, [&](const std::string& path) {
    const auto record = recorded.find(path);
    if (is_bytecode(path) || status_of(root / path).kind == FileStatus::Kind::other) return true;
    if (record == recorded.end()) return path.starts_with("var/cache/");
    return inspect(root / path, record->second, Depth::quick) == Damage::none;
  });
  if (const fs::path saved = rescue(home_, "store", key, root, changed); !saved.empty())
    reporter.warn(fmt::format("saved {} that had been changed or added in the store, such as {}, in {}",
                              counted(changed.size(), "file"), changed[0], saved.string()));
}

void Store::discard(const Strings& keys) const {
  if (keys.empty()) return;
  // The files are deleted only after one sync for all, so no crash leaves a part of an entry in the store.
  std::optional<Scratch> work;
  for (const std::string& key : keys) {
    try {
      if (!work) work.emplace(home_.scratch());
      disk::rename(home_.store() / key, work->path() / key);
    } catch (const Error& error) {
      if (error.fault() != Fault::disk_full) throw;
      // There is no room even for a folder. Without its listing, nobody takes what is left of the entry for a
      // whole one.
      disk::remove(home_.store() / key / "listing");
      disk::remove(home_.store() / key);
    }
  }
  disk::sync_folder(home_.store());
}

std::string key_of(const Package& package) {
  return fmt::format("{}-{}-{}", package.name, package.version, package.content_id().substr(0, hash_digits));
}

std::string key_of(const Packages& packages) {
  std::string label;
  for (const Package& package : packages) {
    if (package.name == "python") label = "python-" + package.version;
    if (package.name.starts_with("gcc_impl_") && label.empty()) label = "gcc-" + package.version;
  }
  return fmt::format("{}-{}", label, content_id(packages).substr(0, hash_digits));
}

}  // namespace envforge::store
