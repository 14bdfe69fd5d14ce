// Installs Python packages by running uv.
#pragma once

#include "os/thread_pool.h"
#include "sources/clients.h"
#include "sources/indexes.h"
#include "sources/library_index.h"

namespace envforge::sources {

struct PipInstall {
  fs::path python;
  fs::path target{};  ///< a bare folder to fill; empty for the environment of `python`
  Indexes indexes{};
  Strings source_only{};
  Environ build_env{};  ///< for source packages
  std::vector<Strings>
      older_build_tools{};  ///< constraints to try, in order, if a source package does not build
};

/// Installs exactly these files, by hash.
void install_pip(const Clients& clients, const Packages& packages, const PipInstall& where, ThreadPool& pool);

/// Installs a package and what it needs, without changing any of the `locked` ones.
void install_beside(const Clients& clients, const std::string& name, const Packages& locked,
                    const fs::path& python);

/// Installs the packages that a user once installed by hand. Their dependencies are in the list too, so no
/// others are added. Returns the conflicts that uv finds in the result.
std::string install_by_name(const Clients& clients, const Strings& requirements, const fs::path& python);

}  // namespace envforge::sources
