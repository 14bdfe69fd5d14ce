// Puts the packages under `conda` into a generation. micromamba has installed them in the store, together
// with the interpreter. There they would not be under sys.prefix, where they look for their data, and
// whatever is written beside them would reach every environment.
#pragma once

#include "generation/wheels.h"
#include "layout/venv.h"

namespace envforge {

/// Their modules are in this folder beside site-packages, so that pip's packages come first. It is as deep as
/// site-packages, since compiled modules find lib/ by a relative path.
constexpr const char* conda_modules_folder = "conda-packages";

/// Where a generation has a file of the interpreter's folder.
std::string place_of_conda_file(const std::string& path);

struct CondaPackage {
  std::string name;
  std::string version;
  Strings needs;
  Strings files;        ///< their paths start at the interpreter's folder
  Strings relocated{};  ///< those of them into which conda has written that folder
};

std::vector<CondaPackage> conda_packages_in(const fs::path& interpreter);

/// `interpreter` is the store's entry that has them, and `asked` is the manifest's list. A path that the
/// generation has already stays as it is.
PlacedWheels place_conda_packages(const fs::path& interpreter, const Listing& listing, bool is_borrowed,
                                  const Strings& asked, const Venv& venv, const fs::path& stable_root,
                                  const FilePlacer& files);

}  // namespace envforge
