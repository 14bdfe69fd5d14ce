// Python packages, through uv.
#pragma once

#include "sources/clients.h"

namespace envforge::sources {

struct PipRequest {
  Strings requirements;
  Strings constraints;
  Strings source_only;  ///< packages that may be built from source without asking
  bool allow_build = false;
  std::string torch_build;   ///< "cu126" when PyTorch comes from its own index
  lock::Packages preferred;  ///< versions to keep where they still fit
};

/// One file for each package. Throws Unavailable when there is no solution.
lock::Packages solve_pip(const Clients& clients, const PipRequest& request, const fs::path& python,
                         const Version& glibc);

struct PipInstall {
  fs::path python;
  fs::path target;  ///< a bare folder to fill; empty for the environment of `python`
  std::string torch_build;
  Strings source_only;
  Environ build_env{};  ///< for source packages
};

/// Installs exactly these files, by hash.
void install_pip(const Clients& clients, const lock::Packages& packages, const PipInstall& where);

/// Installs a package and what it needs, without changing any of the `locked` ones.
void install_beside(const Clients& clients, const std::string& name, const lock::Packages& locked,
                    const fs::path& python);

/// Installs what a user once installed by hand, without its dependencies: those are in the list too.
/// Returns uv's doubts about the result, if it has any.
std::string install_by_name(const Clients& clients, const Strings& requirements, const fs::path& python);

}  // namespace envforge::sources
