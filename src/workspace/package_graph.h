// Which installed package needs which.
#pragma once

#include "generation/generation.h"
#include "manifest/requirement.h"
#include "plan/matrix.h"

namespace envforge {

struct PackageNode {
  struct Need {
    std::string name;
    std::string versions;  ///< empty for any
  };

  std::string version;
  std::vector<Need> needs{};  ///< those that are installed
  /// Why it is there, apart from the packages that need it.
  Strings reasons{};
  bool is_conda = false;
  bool is_asked_for = false;  ///< by the manifest or by hand, and not by envforge
};

/// By name.
using PackageGraph = std::map<std::string, PackageNode>;

/// It reads what the installed packages say, since a lock does not record who needs what.
PackageGraph read_package_graph(const Generation& stack, const manifest::Request& request,
                                const plan::Matrix& matrix);
/// The packages that need this one, each with the versions that it allows.
std::vector<PackageNode::Need> dependents_of(const PackageGraph& graph, const std::string& name);

}  // namespace envforge
