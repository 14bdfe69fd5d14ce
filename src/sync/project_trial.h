#pragma once

#include "check/check.h"
#include "home/scratch.h"
#include "trial/verdict.h"
#include "workspace/workspace.h"

namespace envforge {

/// A project's code, tried in one stack.
class ProjectTrial {
 public:
  /// `earlier` are the stacks whose answers may be carried over.
  ProjectTrial(Workspace& workspace, Generation stack, const Strings& code, const fs::path& manifest,
               const std::vector<Generation>& earlier, const check::Options& options);

  [[nodiscard]] const Generation& stack() const { return stack_; }
  [[nodiscard]] const code::Tables& tables() const { return tables_; }
  [[nodiscard]] const code::ProjectCode& code() const { return code_; }
  [[nodiscard]] const trial::Answers& answers() const { return answers_; }
  [[nodiscard]] const trial::InstalledModules& installed() const { return installed_; }
  [[nodiscard]] trial::Trial& trial() { return trial_; }
  [[nodiscard]] check::Report report() const {
    return trial::report_on(code_, answers_, installed_, tables_, has_gpu_);
  }

 private:
  Generation stack_;
  bool has_gpu_;
  code::Tables tables_;
  code::ProjectCode code_;
  check::Installation installation_;
  Scratch work_;
  trial::Trial trial_;
  trial::Answers answers_;
  trial::InstalledModules installed_;
};

/// Throws if an item of a manifest's `code` does not exist.
void require_named_code(const Strings& code, const fs::path& manifest);

/// Reads what those items need. One that names no code is among the result's `unread`.
code::ProjectCode read_named_code(const Strings& code, const fs::path& manifest, const code::Tables& tables);

}  // namespace envforge
