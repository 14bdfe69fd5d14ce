// Some libraries publish builds for other CUDA versions on a package index of their own.
#pragma once

#include "clients/clients.h"
#include "plan/candidate.h"

namespace envforge {

/// The part of a library's index that holds one build.
struct LibraryIndex {
  const Library* library;
  std::string build;  ///< such as cu126; it ends the versions on that index, after a `+`

  /// The address of the site's copy of this part. It is empty if the site has none.
  [[nodiscard]] std::string address(const Clients& clients) const;
  /// The error for a command that cannot do without that address.
  [[nodiscard]] Error address_needed() const;

  bool operator==(const LibraryIndex&) const = default;
};

/// Absent if every library of the stack comes from PyPI.
std::optional<LibraryIndex> library_index_for(const plan::Matrix& matrix, const plan::Candidate& candidate);

}  // namespace envforge
