#pragma once

#include <optional>

namespace envforge {

/// Who may read a file, besides its owner.
struct Readers {
  bool are_everyone = true;
  std::optional<unsigned> group{};  ///< it counts only if not everyone may

  bool operator==(const Readers&) const = default;
};

}  // namespace envforge
