// What the answers of a trial mean.
#pragma once

#include "check/report.h"
#include "trial/trial.h"

namespace envforge::trial {

/// The Python packages that a stack has, by the modules that they hold.
class InstalledModules {
 public:
  InstalledModules(const Generation& stack, const code::Tables& tables);

  /// The package with this module or name, or null. The standard library is in a package called python.
  [[nodiscard]] const InstalledPackage* owner_of(const std::string& name) const;
  [[nodiscard]] const InstalledPackage* find(const std::string& package) const;

 private:
  const code::Tables& tables_;
  std::map<std::string, InstalledPackage> packages_;
  StringMap by_module_;
};

/// One cause, with the use that needs it most surely.
struct Lack {
  code::Use use;
  Failure failure;
  const InstalledPackage* owner = nullptr;  ///< of what is lacking
  const code::Removal* removal = nullptr;   ///< if a known one explains it
};

std::vector<Lack> lacks_in(const code::ProjectCode& code, const Answers& answers,
                           const InstalledModules& installed, const code::Tables& tables);

/// Whether an import has failed only because this machine has no NVIDIA driver.
bool needs_driver(const Failure& failure);

check::Report report_on(const code::ProjectCode& code, const Answers& answers,
                        const InstalledModules& installed, const code::Tables& tables, bool has_gpu);

}  // namespace envforge::trial
