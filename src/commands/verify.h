#pragma once

#include "install/install.h"
#include "workspace/damage.h"
#include "workspace/fetching.h"

namespace envforge {

struct VerifyOptions {
  std::string name;
  bool repair = false;
  SourceOptions sources;
  InstallOptions install;
};

struct Verified {
  Verification found;
  std::optional<Installed> repair{};
  Verification left{};                ///< what is still wrong after a repair
  std::exception_ptr repair_error{};  ///< an Error; what was found is worth showing all the same
};

/// Hashes every file of an environment. A repair changes nothing in place: it builds a new generation from
/// the same lock entry.
Verified verify(Workspace& workspace, const VerifyOptions& options);

}  // namespace envforge
