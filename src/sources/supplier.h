#pragma once

#include "sources/clients.h"
#include "store/store.h"

namespace envforge::sources {

/// Fills the store. What it has supplied is safe from gc for as long as it lives.
class Supplier {
 public:
  /// `depth` is how closely entries that are there already get looked at before they are trusted.
  Supplier(const Clients& clients, Depth depth = Depth::quick)
      : clients_(clients), store_(clients.home()), depth_(depth) {}

  /// Installs an interpreter or a compiler, calls `use` as soon as it works, and returns its prefix.
  fs::path interpreter(
      const lock::Packages& packages, const std::function<void()>& use = [] {});
  /// Says what is to be fetched, checks the free space here and at `destination`, and fetches it.
  /// `use_interpreter` is called as soon as that is there, on another thread, while the rest is fetched.
  void supply(const lock::Entry& entry, const fs::path& destination,
              const std::function<void()>& use_interpreter);

  [[nodiscard]] const store::Store& store() const { return store_; }
  [[nodiscard]] const Clients& clients() const { return clients_; }

 private:
  void pin(const std::string& key);
  [[nodiscard]] bool is_intact(const std::string& key) const;
  [[nodiscard]] FileLock claim(const std::string& key, const std::string& label) const;
  void announce(const lock::Entry& entry, const lock::Packages& missing, const fs::path& destination) const;
  void stream_archive(const lock::Package& package, const std::atomic<bool>& stop) const;
  void take_from_micromamba(lock::Packages packages) const;
  void install_wheel(const lock::Package& package, const fs::path& python) const;
  void install_wheels(const lock::Packages& packages, const fs::path& python) const;

  const Clients& clients_;
  store::Store store_;
  Depth depth_;
  std::map<std::string, FileLock> pins_;
};

}  // namespace envforge::sources
