// Solves, downloads and installs conda packages by running micromamba.
#pragma once

#include "clients/clients.h"
#include "manifest/manifest.h"
#include "os/thread_pool.h"

namespace envforge {

struct CondaRecord {
  Package package;
  Strings depends;  ///< the names of its dependencies, without versions
};

struct CondaAnswer {
  std::optional<std::vector<CondaRecord>> records;  ///< absent if there is no solution
  std::string why{};
  Strings
      blamed{};  ///< the words of micromamba's explanation, and so the names of the packages that it blames
  bool lacks_index = false;  ///< the mirror has no channel to solve from

  [[nodiscard]] Packages packages() const;
};

struct Channels {
  Strings in_order{"conda-forge"};  ///< those that are searched, as the manifest writes them
  Strings own{};                    ///< all that the manifest names, also those that only a spec does

  static Channels of(const manifest::Request& request);
};

CondaAnswer solve_with_micromamba(const Clients& clients, const Strings& specs, const Platform& platform,
                                  const Channels& given = {});
/// The spec of an interpreter of this version. `bounds` are further ones, each after a comma.
std::string python_spec(const Version& python, const std::string& bounds = {});

/// Has micromamba download and unpack `packages` under `work`, and checks each archive against the lock.
/// Returns the archives, in order; each is unpacked beside itself, at unpacked_beside().
std::vector<fs::path> download_conda(const Clients& clients, const Packages& packages, const fs::path& work,
                                     ThreadPool& pool, const std::function<void()>& on_tick = {});
fs::path unpacked_beside(const fs::path& archive);
/// The spec that only this build matches.
std::string exact_spec(const Package& package);

/// Installs archives into work/prefix, with paths in their files set for `final_prefix`. No package script
/// runs.
void install_conda(const Clients& clients, const std::vector<fs::path>& archives, const fs::path& work,
                   const fs::path& final_prefix);

}  // namespace envforge
