// The hashes that a user has written, under `hashes` or after the `#` of a URL.
#pragma once

#include "manifest/manifest.h"
#include "model/package.h"

namespace envforge::manifest {

/// The hashes of which a file of this release must have one. There are none if any file will do.
Strings hashes_for(const std::map<std::string, Strings>& hashes, const std::string& name,
                   const std::string& version);

/// Says which of the packages has a hash that the request rules out. It is empty if none has.
std::string find_wrong_hash(const Request& request, const Packages& packages);

}  // namespace envforge::manifest
