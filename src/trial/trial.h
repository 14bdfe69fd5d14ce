// Tries a project's imports in an installed stack, in a child process that runs none of the project's code.
#pragma once

#include <chrono>

#include "check/installation.h"
#include "code/project_code.h"
#include "generation/generation.h"
#include "util/reporter.h"

namespace envforge::trial {

struct Failure {
  std::string error;
  std::string
      lacking;  ///< the full name of what was not there, which may be in another package; it may be empty
  Strings involved{};  ///< the top-level modules in the traceback, from the innermost
};

/// For each use, by its key; absent if it has passed.
using Answers = std::map<std::string, std::optional<Failure>>;

std::string key_of(const code::Use& use);

class Trial {
 public:
  /// `work` is a scratch folder. The arguments must outlive this object.
  Trial(const Generation& stack, const check::Installation& installation, fs::path project, fs::path work,
        std::chrono::seconds timeout)
      : stack_(stack),
        installation_(installation),
        project_(std::move(project)),
        work_(std::move(work)),
        timeout_(timeout) {}

  /// Takes the answers that this stack or `earlier` has recorded, if nothing that they depend on has changed.
  /// Otherwise it asks Python, and records those.
  Answers answer(const std::vector<code::Use>& uses, const std::vector<Generation>& earlier,
                 Reporter& reporter);
  /// Asks Python, which looks in the folders `first` before the environment's own.
  Answers ask(const std::vector<code::Use>& uses, const Strings& first = {});

  /// A search for an older release is remembered once it has failed, since it is slow.
  [[nodiscard]] bool was_searched(const std::string& subject) const { return has(searched_, subject); }
  void note_searched(const std::string& subject);

 private:
  [[nodiscard]] std::string fingerprint(const Strings& modules) const;
  void save() const;

  const Generation& stack_;
  const check::Installation& installation_;
  fs::path project_;
  fs::path work_;
  std::chrono::seconds timeout_;
  Answers answers_;
  Strings looked_for_;  ///< every top-level module, whether or not it was there
  Strings searched_;
};

}  // namespace envforge::trial
