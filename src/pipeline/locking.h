// manifest + hosts -> plan -> lock
#pragma once

#include "build/consent.h"
#include "sources/supplier.h"

namespace envforge::pipeline {

/// No stack fits. The findings say why, and what would help.
class NoStack : public Error {
 public:
  explicit NoStack(const plan::Plan& plan);
  NoStack(const std::string& message, Findings findings)
      : Error(Exit::no_stack, message, ""), findings_(std::move(findings)) {}
  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  Findings findings_;
};

/// Why `lock` cannot serve these hosts as it is; empty when it is current.
std::string staleness(const lock::Lock& lock, const plan::Matrix& matrix, const manifest::Manifest& manifest,
                      const std::vector<host::Host>& hosts);

class Locker {
 public:
  Locker(const plan::Matrix& matrix, const manifest::Manifest& manifest, sources::Supplier& supplier,
         const build::Consent& consent)
      : matrix_(matrix), manifest_(manifest), supplier_(supplier), consent_(consent) {}

  /// A lock that is current for `hosts`. Of `old`, it keeps the entries for other machines if the
  /// manifest is the same, and otherwise whatever pins still answer it.
  [[nodiscard]] lock::Lock update(const lock::Lock& old, const std::vector<host::Host>& hosts) const;

  /// Pins one choice for the hosts that take it. `previous` is an entry whose versions to keep where they
  /// fit.
  [[nodiscard]] lock::Entry resolve(const plan::Choice& choice, const std::vector<host::Host>& hosts,
                                    const lock::Entry* previous, bool same_manifest) const;

 private:
  const plan::Matrix& matrix_;
  const manifest::Manifest& manifest_;
  sources::Supplier& supplier_;
  const build::Consent& consent_;
};

}  // namespace envforge::pipeline
