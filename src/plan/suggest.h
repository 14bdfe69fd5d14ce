#pragma once

#include "manifest/manifest.h"
#include "plan/candidate.h"

namespace envforge::plan {

/// A change to the manifest, the driver or both, after which a stack fits.
struct Suggestion {
  std::vector<std::pair<std::string, std::string>> keys;
  Version driver;
  Stack stack;
  Strings packages{};  ///< pins under `pip` that must move with the framework, as they would then be

  StringMap variants{};  ///< items of `pip`, each with the same release under its name for another CUDA

  /// Whether it changes versions in the manifest, and nothing else.
  [[nodiscard]] bool only_moves_versions() const;

  /// Such as "set `cuda: 12.6` and install driver 560".
  [[nodiscard]] std::string text() const;
};

constexpr const char* relax_advice = "add --relax, which makes the smallest such change for you";

/// For a command that has no --relax, or that was given it already.
void drop_relax_advice(Findings& findings);

/// What the key `framework` says in order to ask for exactly the stack's frameworks.
std::string framework_value(const Stack& stack);

/// Returns the smallest changes first. Each has been planned, and none contains another.
std::vector<Suggestion> suggest_changes(const Matrix& matrix, const manifest::Request& request,
                                        const host::Host& host);

}  // namespace envforge::plan
