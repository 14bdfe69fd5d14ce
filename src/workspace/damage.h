// Comparing all the stacks of a generation, and the store entries that they use, with their listings.
#pragma once

#include "generation/edits.h"
#include "generation/environment.h"
#include "plan/serving.h"

namespace envforge {

struct Verification {
  std::size_t files = 0;                 ///< they are counted only if progress is shown
  std::map<std::string, Damage> damage;  ///< by absolute path, in the generation or in the store
  Strings edited;                        ///< by absolute path; these are not in `damage`
  StringMap overwritten;  ///< likewise, each with the package installed by hand that has written over it
  Strings sharers;        ///< the other environments that use a damaged store entry
  std::vector<PackageChange> packages;
  Strings untracked;  ///< files that neither envforge nor pip made; they are looked for only at full depth

  [[nodiscard]] bool has_locked_files() const {
    return damage.empty() && edited.empty() && overwritten.empty();
  }
  [[nodiscard]] bool ok() const {
    return has_locked_files() && std::ranges::none_of(packages, &PackageChange::breaks_lock);
  }
};

Verification compare_with_listings(const Home& home, const plan::Matrix& matrix,
                                   const Environment& environment, const Generation& generation, Depth depth,
                                   Reporter* progress = nullptr);

/// The damaged paths that can keep the generation from running. It is quicker than the above, since it passes
/// over the store's own copies of the files that the generation links to.
Strings damage_in_use(const Home& home, const plan::Matrix& matrix, const Generation& generation,
                      const plan::ServedStacks& stacks);

/// Whether the results that it keeps of its build steps are damaged, so that they must not be carried over.
bool has_damaged_steps(const Generation& generation, Depth depth);

}  // namespace envforge
