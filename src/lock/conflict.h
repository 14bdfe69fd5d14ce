// A lock in which version control has left both sides of a merge.
#pragma once

#include <array>

#include "lock/lock.h"

namespace envforge::lock {

/// The text as each side would have it. It is absent if there is no conflict.
std::optional<std::array<std::string, 2>> sides_of_conflict(std::string_view text);

/// Of two versions of a package it takes the higher, since that is usually the one that somebody has asked
/// for.
Lock merge_sides(Lock ours, const Lock& theirs);

}  // namespace envforge::lock
