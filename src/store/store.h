#pragma once

#include "home/home.h"
#include "home/listing.h"
#include "model/package.h"
#include "util/reporter.h"

namespace envforge::store {

struct NewEntry {
  std::string key;
  fs::path tree;
  Listing known{};
};

/// The unpacked packages that environments share. An entry appears by one rename, and only after its files
/// have been made read-only, listed and synced. So nobody ever sees an unfinished entry.
class Store {
 public:
  explicit Store(Home home) : home_(std::move(home)) {}

  /// If this store lacks the entry and the shared store has an intact one, uses that from now on and returns
  /// true.
  bool borrow(const std::string& key, Depth depth, Reporter& reporter);
  /// The folder of each entry that comes from the shared store, by key.
  [[nodiscard]] const std::map<std::string, fs::path>& borrowed() const { return borrowed_; }

  [[nodiscard]] fs::path root() const { return home_.store(); }
  [[nodiscard]] fs::path files(const std::string& key) const { return folder(key) / "files"; }
  [[nodiscard]] Listing listing(const std::string& key) const {
    return read_listing(folder(key) / "listing");
  }
  [[nodiscard]] bool has(const std::string& key) const { return present(folder(key)); }
  /// The files that differ from the listing. If the entry or its listing is missing, the listing is named.
  [[nodiscard]] std::map<std::string, Damage> damage(const std::string& key, Depth depth) const;
  [[nodiscard]] Strings keys() const;

  /// Moves `tree` from a scratch folder into the store, in place of any damaged entry.
  /// The files in `known` have been hashed and made read-only already.
  void publish(const std::string& key, const fs::path& tree, const Listing& known, ThreadPool& pool) const;
  /// The same for several, which then share one wait for the disk.
  void publish(const std::vector<NewEntry>& entries, ThreadPool& pool) const;
  /// An interpreter or a compiler runs in the store itself, so people edit its files there and programs write
  /// beside them. This saves those files. Call it before such an entry is replaced or discarded.
  void rescue_changes(const std::string& key, Reporter& reporter) const;
  void discard(const Strings& keys) const;

  /// A command holds a shared lock on this file from before it looks for the entry until a generation refers
  /// to the entry. gc deletes an entry only while it holds the exclusive lock.
  [[nodiscard]] fs::path pin_path(const std::string& key) const { return home_.lock("pin-" + key); }
  /// The same for all entries at once, for a command that may not open as many files as it has packages.
  [[nodiscard]] fs::path pin_path_of_all() const { return home_.lock("packages"); }
  /// A command holds an exclusive lock on this file while it fetches the entry, so that others do not fetch
  /// it too.
  [[nodiscard]] fs::path fetch_path(const std::string& key) const { return home_.lock("fetch-" + key); }

 private:
  [[nodiscard]] fs::path folder(const std::string& key) const {
    return borrowed_.contains(key) ? borrowed_.at(key) : home_.store() / key;
  }

  Home home_;
  std::map<std::string, fs::path> borrowed_;
  Strings refused_;
};

/// The damage to the entry in `folder`, which may be in any store.
std::map<std::string, Damage> damage_of(const fs::path& folder, Depth depth,
                                        const std::function<void(std::uint64_t)>& on_read = {});

/// conda's programs have room for a folder of 255 bytes, into which their own is written.
inline bool fits_in_programs(const fs::path& folder) {
  return folder.string().size() <= 255;
}

std::string key_of(const Package& package);
/// An interpreter or a compiler is one entry made of many conda packages, and its key depends on all of them.
std::string key_of(const Packages& packages);

}  // namespace envforge::store
