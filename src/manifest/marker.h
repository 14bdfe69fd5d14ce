// The conditions that may follow a requirement after a `;`, as PEP 508 defines them.
#pragma once

#include <optional>

#include "model/platform.h"
#include "util/text.h"

namespace envforge::manifest {

/// What a marker is evaluated for. An empty `python` means that it has not been chosen yet.
struct MarkerTarget {
  Platform platform = Platform::of_this_program();
  Version python{};
  std::string extra{};  ///< the extra that is asked for; if it is empty, that is left open
};

bool is_marker(std::string_view text);
/// An empty marker holds. The answer is absent if it depends on something that `target` leaves open.
std::optional<bool> marker_holds(std::string_view text, const MarkerTarget& target);
/// The same for all the platforms that envforge serves, and any Python. The answer is absent unless it is one
/// for all of them, so it does not depend on the machine that asks.
std::optional<bool> marker_holds_everywhere(std::string_view text);
/// A marker that holds if both do. Either may be empty.
std::string both_markers(const std::string& first, const std::string& second);

}  // namespace envforge::manifest
