// What is in a generation now, compared with what envforge put there.
#pragma once

#include "prefix/generation.h"

namespace envforge::prefix {

/// A Python package that someone installed, replaced or removed by hand.
struct PackageChange {
  std::string name;
  std::string locked;       ///< empty if it was added
  std::string installed;    ///< empty if it was removed
  std::string requirement;  ///< installs it again; "-e PATH" for an editable one

  /// Whether a locked package has been replaced or removed.
  [[nodiscard]] bool breaks_lock() const { return !locked.empty(); }
  /// Gives a text such as "rich 13.7.0 (added)".
  [[nodiscard]] std::string text() const;
};

/// Saves each package's list of files, because pip deletes that list when it removes the package.
void remember_distributions(const Generation& generation);

std::vector<PackageChange> package_changes(const Generation& generation);

/// Every package of one stack, sorted by name.
std::vector<InstalledPackage> installed_packages(const Generation& generation);

/// Returns the files that are missing or changed, unless installing a package by hand explains that.
std::map<std::string, Damage> damaged_files(const Generation& generation, Depth depth,
                                            const std::function<void(std::uint64_t)>& on_read = {});

/// Files that neither envforge nor pip made.
Strings untracked_files(const Generation& generation);
/// The same, if `listing` is taken for what envforge made.
Strings untracked_files(const Generation& generation, const Listing& listing);

}  // namespace envforge::prefix
