// Installs Python packages by running uv.
#pragma once

#include "clients/clients.h"
#include "clients/indexes.h"
#include "clients/library_index.h"
#include "clients/uv_failure.h"
#include "os/thread_pool.h"

namespace envforge {

struct PipInstall {
  /// Fills a bare folder with hard links to the files in uv's cache.
  struct AsLinks {
    fs::path folder;
    fs::path cache;
    std::function<void()> on_tick;
    Strings uv_options;
  };

  fs::path python;

  Indexes indexes{};
  Strings source_only{};
  Environ build_env{};  ///< for source packages
  std::vector<Strings>
      older_build_tools{};  ///< constraints to try, in order, if a source package does not build
  std::map<std::string, Strings> build_imports{};  ///< the packages to offer a build that lacks a module
  std::optional<AsLinks> as_links{};  ///< absent to copy the files into the environment of `python`
};

/// uv has failed to install a locked package. If a build has failed, the caller may know another way to
/// build it.
struct InstallFailed : Error {
  InstallFailed(const Error& error, UvFailure uv_failure) : Error(error), why(std::move(uv_failure)) {}
  UvFailure why;
};

/// Installs exactly these files, by hash.
void install_pip(const Clients& clients, const Packages& packages, const PipInstall& where, ThreadPool& pool);

/// Installs a package and what it needs, without changing any of the `locked` ones.
void install_beside(const Clients& clients, const Indexes& indexes, const std::string& name,
                    const Packages& locked, const fs::path& python, const Environ& variables);

/// Installs the packages that a user once installed by hand. Their dependencies are in the list too, so no
/// others are added. With `build_env`, they are built afresh against the environment's own packages.
/// Returns what uv has said if it failed, or else an empty text.
[[nodiscard]] std::string install_by_name(const Clients& clients, const Indexes& indexes,
                                          const Strings& requirements, const fs::path& python,
                                          const std::optional<Environ>& build_env = std::nullopt);

/// The conflicts that uv finds among an environment's packages, a line each.
std::string find_conflicts(const Clients& clients, const fs::path& python);

}  // namespace envforge
