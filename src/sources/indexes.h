// The places where uv and pip look for Python packages.
#pragma once

#include "sources/library_index.h"

namespace envforge::sources {

/// Those that are used besides PyPI or its mirror.
struct Indexes {
  std::optional<LibraryIndex> library{};
  Strings indexes{};  ///< as the manifest writes them
  Strings find_links{};

  static Indexes of(const plan::Matrix& matrix, const plan::Candidate& candidate,
                    const manifest::Request& request);

  /// Those that one locked package may have come from.
  static Indexes of(const Locations& locations, const Package& package);

  [[nodiscard]] Strings uv_arguments(const Clients& clients) const;
  /// pip has no option for a library's public index, so its caller adds that.
  [[nodiscard]] Strings pip_arguments(const Clients& clients) const;
  /// Says in `file` which of these it came from, given the index and the URL that uv reports.
  void label(const Clients& clients, const std::string& index, const std::string& url, IndexFile& file) const;

  bool operator==(const Indexes&) const = default;

 private:
  [[nodiscard]] Strings own_arguments(const Locations& locations, const char* default_option,
                                      const char* further_option) const;
};

}  // namespace envforge::sources
