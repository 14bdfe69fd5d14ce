// What a generation's check has depended on, so that the next generation's check can leave out what its
// change cannot have affected.
#pragma once

#include "check/installation.h"
#include "generation/footprints.h"
#include "generation/recipe.h"
#include "host/detect.h"

namespace envforge {

struct Coverage {
  std::string
      base;  ///< a hash of all but the Python packages: CUDA, the interpreter, the variables and the machine
  std::map<std::string, Footprint> packages;
  std::map<std::string, Strings> imports{};  ///< as in check::Report
};

/// `host` is the one that the packages are audited for.
Coverage coverage_of(const Generation& generation, const Recipe& recipe, const host::Host& host,
                     const host::Machine& machine);

struct SmallCheck {
  check::CarriedOver carried_over;
  Strings
      to_audit;  ///< if the audit is carried over, the folders of metadata of the packages that have changed
};

/// Absent if the whole check has to run. `now` gains the imports of the tests that are carried over.
std::optional<SmallCheck> plan_small_check(const Generation& earlier, Coverage& now,
                                           const check::Installation& installation);

/// Call it only for a check that has passed.
void save_coverage(const Generation& generation, Coverage coverage, const check::Report& report);

}  // namespace envforge
