// Whether it is the manifest, the driver or the GPU that keeps a stack from being newer.
#pragma once

#include "plan/planner.h"

namespace envforge::plan {

/// Why a part of a stack is older than the newest in the tables.
struct Hold {
  enum class By { update, manifest, index, driver, gpu };

  By by;
  Version newer;  ///< what it would be without this hold and those before it
  std::string why;
};

struct HeldPart {
  std::string id;  ///< a library's, or `cuda`
  std::string title;
  Version version;
  std::vector<Hold> holds;  ///< each leads to a newer version than the one before
};

/// The stack's libraries and its CUDA. It plans again, without one limit after another.
std::vector<HeldPart> find_holds(const Matrix& matrix, const manifest::Manifest& manifest,
                                 const Choice& choice, const host::Host& host);
std::string_view name_of(Hold::By by);

}  // namespace envforge::plan
