#include "lock/lock.h"

#include "lock/layout.h"

namespace envforge::lock {

Packages Entry::packages() const {
  Packages all;
  for (const PackageList& list : package_lists) {
    for (const Package& package : this->*list.packages) {
      if (std::ranges::find(all, package) == all.end()) all.push_back(package);
    }
  }
  return all;
}

std::string digest(const Entry& entry) {
  return content_id(entry.packages());
}

}  // namespace envforge::lock
