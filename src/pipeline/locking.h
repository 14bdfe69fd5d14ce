// From a manifest and some hosts to a lock.
#pragma once

#include "build/consent.h"
#include "pipeline/fill.h"
#include "plan/planner.h"
#include "sources/resolve.h"
#include "sources/supplier.h"

namespace envforge::pipeline {

/// No stack fits. The findings say why, and what would help.
class NoStack : public Error {
 public:
  explicit NoStack(const plan::Plan& plan);
  NoStack(const std::string& message, Findings findings)
      : Error(ErrorKind::no_stack, message, ""), findings_(std::move(findings)) {}

  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  Findings findings_;
};

/// Plans for the hosts, and throws NoStack unless every one gets a stack.
plan::Plan require_plan(const plan::Matrix& matrix, const manifest::Manifest& manifest,
                        const std::vector<host::Host>& hosts, const Stack* previous = nullptr);

/// What is known of an earlier entry's interpreter.
enum class Interpreter { is_right, may_be_right, is_to_be_raised };

class Locker {
 public:
  Locker(const plan::Matrix& matrix, const manifest::Manifest& manifest, sources::Supplier& supplier,
         const build::Consent& consent, bool relax = false)
      : matrix_(matrix), manifest_(manifest), supplier_(supplier), consent_(consent), relax_(relax) {}

  [[nodiscard]] const plan::Matrix& matrix() const { return matrix_; }
  [[nodiscard]] const manifest::Manifest& manifest() const { return manifest_; }
  [[nodiscard]] Reporter& reporter() const { return supplier_.clients().reporter(); }

  /// Resolves one stack for the hosts that take it. The versions in `previous` are kept where they fit.
  [[nodiscard]] lock::Entry resolve(const Choice& choice, const std::vector<host::Host>& hosts,
                                    const lock::Entry* previous, Interpreter interpreter) const;

  /// Resolves the entry again, with what it lacks. Everything else keeps its version.
  [[nodiscard]] lock::Entry complete(const lock::Entry& entry, const LockLacks& lacks,
                                     const std::vector<host::Host>& hosts) const;

 private:
  [[nodiscard]] lock::Entry resolve_with_consent(const manifest::Request& request, const Choice& choice,
                                                 sources::ResolveOptions options) const;
  /// Resolves, and plans again if the packages turn out to need a framework, or another release of it.
  [[nodiscard]] lock::Entry resolve_and_replan(Choice& choice, const std::vector<host::Host>& hosts,
                                               sources::ResolveOptions options) const;

  const plan::Matrix& matrix_;
  const manifest::Manifest& manifest_;
  sources::Supplier& supplier_;
  const build::Consent& consent_;
  bool relax_;  ///< a failure then says which pins would have to move
};

}  // namespace envforge::pipeline
