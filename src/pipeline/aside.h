#pragma once

#include "build/consent.h"
#include "home/scratch.h"
#include "sources/extensions.h"

namespace envforge::pipeline {

/// Installs stacks in scratch folders, so that extensions can be built or examined where no environment is
/// being made. They are removed with this object.
class AsideEnvironments {
 public:
  AsideEnvironments(const plan::Matrix& matrix, sources::Supplier& supplier, const build::Consent& consent)
      : matrix_(matrix), supplier_(supplier), consent_(consent) {}

  /// Installs the entry without its extensions and its folders. A second call for the same entry costs
  /// nothing.
  sources::BuildEnvironment install(lock::Entry entry, const manifest::Manifest& manifest);

 private:
  const plan::Matrix& matrix_;
  sources::Supplier& supplier_;
  const build::Consent& consent_;
  std::optional<Scratch> work_;
  std::map<std::string, sources::BuildEnvironment> installed_;  ///< by the entry's digest
};

}  // namespace envforge::pipeline
