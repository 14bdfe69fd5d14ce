// What the formats that list Python packages have in common.
#pragma once

#include "convert/export.h"

namespace envforge::convert {

const manifest::Request& request_of(const Exportable& source);
/// Those that pip could install, with NVIDIA's wheels.
Packages python_packages_of(const lock::Entry& entry);
/// The packages under `pip` that conda installs, because a package under `conda` needs them too.
Packages shared_with_conda(const Exportable& source);
/// What the manifest says of building and finding packages, which no list of them can hold.
Strings left_of_builds(const Exportable& source);
/// What pip cannot install or set.
Strings left_by_pip(const Exportable& source);

}  // namespace envforge::convert
