#pragma once

#include "build/consent.h"
#include "home/scratch.h"
#include "supply/extensions.h"

namespace envforge {

/// Installs stacks in scratch folders, so that extensions can be built or examined where no environment is
/// being made. They are removed with this object.
class TemporaryStacks {
 public:
  TemporaryStacks(const plan::Matrix& matrix, Supplier& supplier, const build::Consent& consent)
      : matrix_(matrix), supplier_(supplier), consent_(consent) {}

  /// Installs the entry without its extensions and its folders. A second call for the same entry costs
  /// nothing.
  BuildEnvironment install(lock::Entry entry, const manifest::Manifest& manifest);

 private:
  const plan::Matrix& matrix_;
  Supplier& supplier_;
  const build::Consent& consent_;
  std::optional<Scratch> work_;
  std::map<std::string, BuildEnvironment> installed_;  ///< by the entry's digest
};

}  // namespace envforge
