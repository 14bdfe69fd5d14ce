// From one planned stack to its entry of the lock: the one loop that attempts, meets a need, and attempts
// again.
#pragma once

#include "build/consent.h"
#include "locking/no_stack.h"
#include "resolve/resolve.h"

namespace envforge {

class Locker {
 public:
  /// With `relax`, a refusal says which pins would have to move.
  /// With `unasked`, the user is asked for no consent. The build scripts that lack it are put there, and
  /// resolving goes as far as it can without them.
  Locker(const plan::Matrix& matrix, const manifest::Manifest& manifest, Solver& solver,
         const build::Consent& consent, bool relax = false, Strings* unasked = nullptr)
      : matrix_(matrix),
        manifest_(manifest),
        solver_(solver),
        consent_(consent),
        relax_(relax),
        unasked_(unasked) {}

  [[nodiscard]] const plan::Matrix& matrix() const { return matrix_; }
  [[nodiscard]] const manifest::Manifest& manifest() const { return manifest_; }
  /// It says each thing once, however often the manifest is locked.
  void note(const std::string& text) const { solver_.note(text); }
  [[nodiscard]] bool is_new(const std::string& text) const { return solver_.is_new(text); }
  [[nodiscard]] const Locations& locations() const { return solver_.locations(); }
  [[nodiscard]] Reporter& reporter() const { return solver_.reporter(); }

  /// Resolves one stack for the hosts that take it. The versions in `previous` are kept where they fit.
  /// `base` is the entry that a layer is built on.
  Result<lock::Entry> resolve(const Choice& choice, const host::Hosts& hosts, const lock::Entry* previous,
                              Interpreter interpreter, const lock::Entry* base = nullptr) const;

  /// Resolves the entry again, for needs that installing it has shown. Everything else keeps its version.
  Result<lock::Entry> complete(const lock::Entry& entry, const std::vector<Need>& needs,
                               const host::Hosts& hosts) const;

 private:
  class Loop;

  const plan::Matrix& matrix_;
  const manifest::Manifest& manifest_;
  Solver& solver_;
  const build::Consent& consent_;
  bool relax_;
  Strings* unasked_;
};

}  // namespace envforge
