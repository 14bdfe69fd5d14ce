#pragma once

#include <functional>

#include "home/home.h"
#include "home/listing.h"
#include "lock/lock.h"
#include "util/reporter.h"

namespace envforge::store {

/// Unpacked packages that environments share. An entry appears whole, by one rename, with its files
/// read-only and listed.
class Store {
 public:
  explicit Store(Home home) : home_(std::move(home)) {}

  /// Takes the entry from the shared store from now on, if that has it whole and this one lacks it.
  bool borrow(const std::string& key, Depth depth, Reporter& reporter);
  /// Their folders, by key.
  [[nodiscard]] const std::map<std::string, fs::path>& borrowed() const { return borrowed_; }

  [[nodiscard]] fs::path files(const std::string& key) const { return folder(key) / "files"; }
  [[nodiscard]] Listing listing(const std::string& key) const {
    return read_listing(folder(key) / "listing");
  }
  [[nodiscard]] bool has(const std::string& key) const { return present(folder(key)); }
  /// Of an entry that is absent, or whose listing cannot be read, the listing itself is named.
  [[nodiscard]] std::map<std::string, Damage> damage(const std::string& key, Depth depth) const;
  [[nodiscard]] Strings keys() const;

  /// Moves `tree`, from a scratch folder, in as the entry, replacing a damaged one. The files of
  /// `known` are not hashed again.
  void publish(const std::string& key, const fs::path& tree, const Listing& known = {}) const;
  /// The same for a prefix, which works only at its final path. `use` runs while it is still being listed and
  /// synced: until its listing is there, everyone else takes it for damaged.
  void publish_in_use(const std::string& key, const fs::path& tree, const std::function<void()>& use) const;
  void discard(const std::string& key) const;

  /// Held shared from before an entry is looked for until a generation refers to it; gc needs it exclusive.
  [[nodiscard]] fs::path pin_path(const std::string& key) const { return home_.lock("pin-" + key); }
  /// Held exclusive while an entry is fetched, so that concurrent commands fetch it once.
  [[nodiscard]] fs::path fetch_path(const std::string& key) const { return home_.lock("fetch-" + key); }

 private:
  [[nodiscard]] fs::path folder(const std::string& key) const {
    return borrowed_.contains(key) ? borrowed_.at(key) : home_.store() / key;
  }

  Home home_;
  std::map<std::string, fs::path> borrowed_;
  Strings refused_;
};

/// Of the entry in `folder`, in whichever store.
std::map<std::string, Damage> damage_of(const fs::path& folder, Depth depth);

std::string key_of(const lock::Package& package);
/// The prefix of an interpreter or a compiler is keyed by its whole set of packages.
std::string key_of(const lock::Packages& interpreter);
Strings keys_of(const lock::Entry& entry);

}  // namespace envforge::store
