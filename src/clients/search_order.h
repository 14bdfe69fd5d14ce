#pragma once

#include "util/text.h"

namespace envforge {

/// Where a client looks for Python packages. The first place that has a name supplies it, or nothing does.
/// Addresses may hold passwords, so a client gets them in a file or a variable, and never as arguments.
struct SearchOrder {
  struct Place {
    std::string url;
    bool is_flat = false;  ///< it is one page or folder of files, and not a page for each package
  };

  std::vector<Place> places{};
  bool includes_site = true;  ///< after those come the site's further indexes, and PyPI or its copy
  Strings servers{};          ///< uv needs their passwords, but must not search them
  /// One of uv's other ways to choose among the places. They are safe only if all the places are public, or
  /// if each file is asked for by its hash.
  std::string strategy{};
  Strings uv_options{};

  static SearchOrder nowhere() { return {.includes_site = false}; }
};

}  // namespace envforge
