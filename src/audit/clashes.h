// Files that two packages own. Only one of them can be there, and removing either package removes it.
#pragma once

#include "audit/advice.h"
#include "model/finding.h"

namespace envforge::audit {

struct Clash {
  const Distribution* first;
  const Distribution* second;
  Strings files{};
  bool contents_differ = false;
};

std::vector<Clash> find_clashes(const std::vector<Distribution>& distributions);
Finding describe(const Clash& clash, bool uses_cuda, Installer installer);

}  // namespace envforge::audit
