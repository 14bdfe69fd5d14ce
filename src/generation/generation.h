#pragma once

#include <memory>

#include "home/listing.h"
#include "lock/lock_file.h"
#include "manifest/manifest.h"
#include "util/error.h"
#include "util/parsed_text.h"

namespace envforge {

/// What generation.yaml holds. It is written last, so a generation without it is unfinished.
struct GenerationRecord {
  enum class State {
    intact,
    rebuilt,  ///< the file is damaged; `stack` and `store` are worked out from the lock entry
    lost,     ///< so is the lock entry, and nothing is known
  };

  unsigned previous = 0;   ///< what rollback returns to; zero for none
  std::string digest;      ///< the digest of its Recipe
  std::string stack;       ///< the stack's summary, so that `list` need not read locks
  std::string mirror;      ///< the mirror that it was made from, without credentials
  Strings store;           ///< the keys of the store entries that it needs
  Strings shared{};        ///< the folders of the entries that it takes from a shared store
  std::string manifest{};  ///< the file that it was made from
  State state = State::intact;
  /// It was kept with --force, although its check had failed. Release 0.1.0 did not record this.
  std::optional<bool> was_forced{};
  std::string change{};  ///< how it differs from the generation that it was made from; nor did it record this
};

GenerationRecord parse_record(const std::string& text, const fs::path& file);

/// The keys of the store's entries that a stack would need. Those of the packages that it builds cannot be
/// told.
Strings keys_of(const lock::Entry& entry);

/// Neither copy of one of a generation's records can be read.
class DamagedRecord : public Error {
 public:
  using Error::Error;
};

/// One build of an environment, in a numbered folder. That folder holds its first stack. A further stack has
/// the same layout and the same records, so this class stands for one of those too.
class Generation {
 public:
  /// It reads the file that it is given, and throws if that is not valid.
  using Parser = std::function<void(const fs::path&)>;

  /// The environment's name serves only for advice.
  explicit Generation(fs::path root, std::string name = "NAME")
      : root_(std::move(root)), name_(std::move(name)) {}

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] unsigned number() const;
  /// The generation that this stack belongs to. For the first stack, that is itself.
  [[nodiscard]] Generation whole() const;
  /// This stack's place in its generation, counted from zero.
  [[nodiscard]] std::size_t place() const;
  [[nodiscard]] Generation stack(std::size_t place) const;
  /// All the stacks of its generation.
  [[nodiscard]] std::vector<Generation> stacks() const;

  [[nodiscard]] fs::path records() const;
  /// For a user who may not read the whole manifest, this is the copy that lacks its private parts.
  [[nodiscard]] fs::path manifest_path() const {
    return records() / (hides_manifest() ? "manifest-public.yaml" : "manifest.yaml");
  }
  [[nodiscard]] bool hides_manifest() const;
  /// What manifest::privacy_note() said of the manifest when it was stored.
  [[nodiscard]] std::string privacy_note() const;
  /// The whole lock, from which `regenerate` may take another entry.
  [[nodiscard]] fs::path lock_path() const { return records() / "manifest.lock"; }
  [[nodiscard]] fs::path entry_path() const { return records() / "installed.lock"; }
  [[nodiscard]] fs::path host_path() const { return records() / "host.yaml"; }
  /// The hosts of every stack. Only the first stack has this record.
  [[nodiscard]] fs::path hosts_path() const { return records() / "hosts.yaml"; }
  [[nodiscard]] fs::path check_path() const { return records() / "check.json"; }
  [[nodiscard]] fs::path listing_path() const { return records() / "listing"; }
  [[nodiscard]] fs::path record_path() const { return records() / "generation.yaml"; }
  /// It is there if `rollback` has made the generation current.
  [[nodiscard]] fs::path rollback_path() const { return whole().records() / "rollback"; }
  /// Returns an empty path if the generation has no Python.
  [[nodiscard]] fs::path site_packages() const;
  /// This stack, and then the bases that it is a layer on.
  [[nodiscard]] std::vector<Generation> with_bases() const;
  /// Whether its editable files are its environment's alone. Release 0.1.0 linked them from the store.
  [[nodiscard]] bool has_own_files() const;
  /// When its building began, as a file's time.
  [[nodiscard]] std::uint64_t begun() const;

  /// Each record that nothing else could replace is kept twice.
  [[nodiscard]] fs::path spare_of(const fs::path& file) const {
    return records() / "spare" / file.filename();
  }

  [[nodiscard]] bool is_complete() const {
    return present(record_path()) || present(spare_of(record_path()));
  }
  /// This throws only for a newer format.
  [[nodiscard]] GenerationRecord record() const;
  /// The first stack's record, with the store's entries of all the stacks.
  [[nodiscard]] GenerationRecord record_of_all() const;
  /// A lock of the one entry that is installed.
  [[nodiscard]] lock::Lock installed_lock() const;
  [[nodiscard]] lock::Entry entry() const { return installed_lock().entries.at(0); }
  /// The same with only its stack and its platform.
  [[nodiscard]] lock::Entry entry_without_packages() const;
  /// Whether entry() can still be read.
  [[nodiscard]] bool has_entry() const;
  [[nodiscard]] lock::LockFile whole_lock() const;
  [[nodiscard]] Listing listing() const { return read_listing(listing_path()); }

  /// Parses the record, or else its spare. Throws DamagedRecord if neither will do.
  void read_either_copy(const fs::path& file, const Parser& parse) const;
  /// Which of the record and its spare are damaged.
  [[nodiscard]] std::vector<fs::path> damaged_copies(const fs::path& file, const Parser& parse) const;
  /// The way out where too little is left for a repair.
  [[nodiscard]] std::string create_advice() const;

  /// Writes a record and its spare.
  void write_record(const fs::path& file, const std::string& text) const;
  /// Stores the manifest, as private as its original, while the generation is being built.
  void write_manifest(const manifest::Manifest& manifest) const;
  /// Syncs everything, then marks the generation complete.
  void complete(const GenerationRecord& record) const;

 private:
  [[nodiscard]] bool differs_from_listing(const fs::path& file) const;
  /// Those of the two copies that show no damage before they are parsed.
  [[nodiscard]] std::vector<fs::path> undamaged_copies(const fs::path& file) const;
  [[nodiscard]] std::optional<GenerationRecord> read_own_record() const;

  /// A command asks for these two many times, and parsing one takes milliseconds.
  struct Parsed {
    ParsedText<lock::Lock> installed;
    ParsedText<GenerationRecord> record;
  };

  /// Copies of one object share what it has parsed.
  [[nodiscard]] Generation at(const fs::path& root) const {
    return root == root_ ? *this : Generation(root, name_);
  }

  fs::path root_;
  std::string name_;
  std::shared_ptr<Parsed> parsed_ = std::make_shared<Parsed>();
};

}  // namespace envforge
