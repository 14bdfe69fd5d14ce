#pragma once

#include "site/site.h"

namespace envforge::site {

/// The authorities to trust: the system's, and all that the site names.
struct Certificates {
  fs::path file;  ///< one that has them all, if there is such a file; otherwise the first that the site names
  std::string merged;  ///< all of them together, if no one file has them
  Strings faults;      ///< what is wrong with those that cannot be used

  static Certificates read(const Site& site, const Environ& env);
};

}  // namespace envforge::site
