// The packages that a generation has now, compared with what envforge put there.
#pragma once

#include "generation/generation.h"

namespace envforge {

/// A Python package that someone installed, replaced or removed by hand.
struct PackageChange {
  std::string name;
  std::string locked;       ///< empty if it was added
  std::string installed;    ///< empty if it was removed
  std::string requirement;  ///< installs it again; "-e PATH" for an editable one
  fs::path metadata{};      ///< its .dist-info folder, or the like; empty if it was removed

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

/// The version of each package in site-packages, by name.
StringMap versions_in_site_packages(const Generation& generation);
/// The files of the packages in site-packages, each with its package's name. Paths start at the generation.
StringMap files_of_python_packages(const Generation& generation);
/// The files that a locked package had when it was installed.
Strings files_as_locked(const Generation& generation, const std::string& package);

}  // namespace envforge
