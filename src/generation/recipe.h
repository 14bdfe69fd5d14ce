#pragma once

#include "lock/lock_file.h"
#include "manifest/manifest.h"

namespace envforge {

/// Everything that a generation is built from.
struct Recipe {
  std::string name;
  manifest::Manifest manifest;
  lock::LockFile lock;
  lock::Entry entry;
  bool wsl2 = false;
  fs::path source{};  ///< the manifest's own file; build steps run in its folder
  bool has_foreign_stack =
      false;  ///< some stack of the generation is for another platform than this machine's

  fs::path base{};  ///< the installed stack that it is a layer on; usually empty
  lock::Entry base_entry{};

  /// The entry without the packages that the base supplies. The interpreter always stays.
  [[nodiscard]] lock::Entry own_entry() const;
  /// Whether the base's cuda/ folder and compiler serve as they are.
  [[nodiscard]] bool has_cuda_of_base() const;
  [[nodiscard]] const manifest::Request& request() const { return manifest.rows.at(entry.choice.row); }
  /// Equal for two recipes that give the same files. Generations store it, so it must never change.
  [[nodiscard]] std::string digest() const;
};

}  // namespace envforge
