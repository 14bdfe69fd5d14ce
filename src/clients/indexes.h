// The places where uv and pip look for Python packages.
#pragma once

#include "clients/library_index.h"
#include "clients/pylock.h"

namespace envforge {

/// Those that are used besides PyPI or its mirror.
struct Indexes {
  std::optional<LibraryIndex> library{};
  Strings library_packages{};  ///< the names that the library's index has builds of
  Strings indexes{};           ///< as the manifest writes them
  Strings find_links{};
  StringMap index_of{};  ///< the packages that are bound to one index
  bool without_pypi = false;
  Strings from_pypi{};
  /// Files of PyPI that take the place of all others of their package, by its name.
  std::map<std::string, std::vector<PylockFile>> borrowed{};

  static Indexes of(const manifest::Request& request);
  static Indexes of(const plan::Matrix& matrix, const plan::Candidate& candidate,
                    const manifest::Request& request);

  /// Whether the manifest names a place of its own, or leaves PyPI out.
  [[nodiscard]] bool are_private() const;
  /// Whether the manifest lets the package come from PyPI, although one of its own places has the name.
  [[nodiscard]] bool lets_fall_through(const std::string& name) const;

  /// The order in which no name that a private place has can come from another. It may write pages into
  /// `work`.
  [[nodiscard]] SearchOrder search_order(const Clients& clients, const fs::path& work) const;
  /// Says in `file` which of these it came from. `place` is the one of search_order() that has supplied it,
  /// and is needed only if these are private or the machine has extra indexes.
  void label(const Clients& clients, const PylockEntry& entry, const std::string& place,
             IndexFile& file) const;

  bool operator==(const Indexes&) const = default;

 private:
  [[nodiscard]] bool is_from_library(const Clients& clients, const PylockEntry& entry) const;
  [[nodiscard]] bool binds_library(const Clients& clients) const;
};

constexpr const char* raise_limits =
    "raise the limits that `ulimit -a` shows, or run this in a job that has more memory";

constexpr const char* check_index_connection =
    "check the network; `envforge doctor` shows which proxy, certificates and indexes are in use";

}  // namespace envforge
