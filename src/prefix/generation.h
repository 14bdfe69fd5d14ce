#pragma once

#include "home/listing.h"
#include "lock/lock_file.h"

namespace envforge::prefix {

/// What generation.yaml holds. It is written last, so a generation without it is unfinished.
struct Record {
  unsigned previous = 0;   ///< what rollback returns to; zero for none
  std::string digest;      ///< the digest of its Recipe
  std::string stack;       ///< the stack's summary, so that `list` need not read locks
  std::string mirror;      ///< the mirror that it was made from, without credentials
  Strings store;           ///< the keys of the store entries that it needs
  Strings shared{};        ///< the folders of the entries that it takes from a shared store
  std::string manifest{};  ///< the file that it was made from
};

/// One build of an environment, in a numbered folder.
class Generation {
 public:
  explicit Generation(fs::path root) : root_(std::move(root)) {}

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] unsigned number() const;
  [[nodiscard]] fs::path records() const;
  [[nodiscard]] fs::path manifest_path() const { return records() / "manifest.yaml"; }
  /// The whole lock, from which `regenerate` may take another entry.
  [[nodiscard]] fs::path lock_path() const { return records() / "manifest.lock"; }
  [[nodiscard]] fs::path entry_path() const { return records() / "installed.lock"; }
  [[nodiscard]] fs::path host_path() const { return records() / "host.yaml"; }
  [[nodiscard]] fs::path check_path() const { return records() / "check.json"; }
  [[nodiscard]] fs::path listing_path() const { return records() / "listing"; }
  [[nodiscard]] fs::path record_path() const { return records() / "generation.yaml"; }
  /// Returns an empty path if the generation has no Python.
  [[nodiscard]] fs::path site_packages() const;

  [[nodiscard]] bool is_complete() const { return present(record_path()); }
  [[nodiscard]] Record record() const;
  [[nodiscard]] lock::Entry entry() const;
  [[nodiscard]] Listing listing() const { return read_listing(listing_path()); }

  /// Syncs everything, then marks the generation complete.
  void complete(const Record& record) const;

 private:
  fs::path root_;
};

}  // namespace envforge::prefix
