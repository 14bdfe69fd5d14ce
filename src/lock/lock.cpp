#include "lock/lock.h"

#include "lock/layout.h"

namespace envforge::lock {

Version Entry::python_series() const {
  const auto found = std::ranges::find(interpreter, "python", &Package::name);
  return found == interpreter.end() ? choice.stack.python.first(2)
                                    : Version::leading(found->version).first(2);
}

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
