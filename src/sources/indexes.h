// The places where uv and pip look for Python packages.
#pragma once

#include "sources/library_index.h"
#include "sources/pylock.h"

namespace envforge::sources {

/// Those that are used besides PyPI or its mirror.
struct Indexes {
  std::optional<LibraryIndex> library{};
  Strings indexes{};  ///< as the manifest writes them
  Strings find_links{};
  bool is_alone = false;  ///< PyPI is not asked

  static Indexes of(const plan::Matrix& matrix, const plan::Candidate& candidate,
                    const manifest::Request& request);

  /// The one of these that a locked package came from, or none of them for a package from PyPI.
  [[nodiscard]] Indexes origin_of(const Clients& clients, const Package& package) const;
  /// Puts together the packages that came from the same index.
  [[nodiscard]] std::vector<std::pair<Indexes, Packages>> group_by_origin(const Clients& clients,
                                                                          const Packages& packages) const;

  [[nodiscard]] Strings uv_arguments(const Clients& clients) const;
  [[nodiscard]] Strings pip_arguments(const Clients& clients) const;
  /// Says in `file` which of these it came from, given what uv reports.
  void label(const Clients& clients, const PylockEntry& entry, IndexFile& file) const;

  bool operator==(const Indexes&) const = default;

 private:
  [[nodiscard]] bool is_from_library(const Clients& clients, const PylockEntry& entry) const;
  [[nodiscard]] Strings own_arguments(const Locations& locations, const char* default_option,
                                      const char* further_option) const;
};

using FetchFrom = std::function<void(const Clients&, const Indexes&, const Packages&)>;

/// Calls `fetch` with the packages of each index that they were locked from. A lock of format 1, or one that
/// was made from a mirror or at another site, may not know that index. So if the files are not there, `fetch`
/// gets `all` the indexes. The hashes keep this safe. If nothing works, the first error is thrown.
void fetch_by_origin(const Clients& clients, const Indexes& all, const Packages& packages,
                     const FetchFrom& fetch);

constexpr const char* check_index_connection =
    "check the network; `envforge doctor` shows the proxy, the certificates and the indexes in force";

}  // namespace envforge::sources
