#pragma once

#include "prefix/generation.h"
#include "sources/supplier.h"

namespace envforge::prefix {

/// What a generation is built from.
struct Recipe {
  std::string name;
  manifest::Manifest manifest;
  lock::Lock lock;
  lock::Entry entry;
  bool wsl2 = false;
  fs::path source{};  ///< the manifest's own file; its folder is where build steps run

  [[nodiscard]] const manifest::Request& request() const { return manifest.rows.at(entry.choice.row); }
  /// Equal for blueprints that give the same files.
  [[nodiscard]] std::string digest() const;
};

/// Has the store supplied, fills a new generation from it, calls `run_steps` once that can be used, and then
/// lists its files.
void assemble(const Generation& generation, const Recipe& recipe, const plan::Matrix& matrix,
              sources::Supplier& supplier, const std::function<void()>& run_steps);

}  // namespace envforge::prefix
