// The conditions with which the files in manifests/doctor/ ask about the facts.
#pragma once

#include <optional>

#include "logs/wording.h"

namespace envforge::logs {

/// A condition is one of:
///   NAME        the value is known, and is a sentence that says so
///   !NAME       the value is not known
///   NAME=TEXT   the value is this text
///   NAME<1.2    the value is a version in this range, which may be any that a manifest takes
/// A name that `values` lacks is looked up among the versions of `packages`.
struct Judgement {
  std::optional<bool> holds;  ///< absent if the facts do not tell
  std::string evidence{};     ///< the facts that make all the conditions hold
};

Judgement judge(const Strings& conditions, const Values& values, const StringMap& packages);

}  // namespace envforge::logs
