// Holds the possible causes of a log's errors against an environment's files and its host.
#pragma once

#include "audit/requirements.h"
#include "logs/verdict.h"
#include "os/process.h"

namespace envforge::doctor {

class EnvironmentEvidence {
 public:
  /// `audit` must live longer than this object.
  EnvironmentEvidence(const audit::Audit& audit, const plan::Matrix& matrix, const logs::LogContents& log,
                      const Environ& env, bool driver_works);

  [[nodiscard]] logs::Evidence about(const logs::Suspicion& suspicion) const;
  /// The audit's errors that `findings` do not mention, and the misfits around an error that no rule
  /// explains. They are warnings, as the log does not show them.
  [[nodiscard]] Findings further_faults(const Findings& findings) const;

 private:
  using Found = std::optional<logs::Evidence>;

  [[nodiscard]] Found about_module(const std::string& module, const std::string& package) const;
  [[nodiscard]] Found about_missing_library(const std::string& name) const;
  [[nodiscard]] Found about_symbol(const std::string& symbol, const logs::Values& values) const;
  [[nodiscard]] Found about_packages(const Strings& names) const;
  [[nodiscard]] Found about_fit(Cause cause, const logs::Values& values) const;
  [[nodiscard]] Found about_cudnn(Cause cause, const logs::Values& values) const;
  [[nodiscard]] logs::Evidence other_copy_of(const audit::Binary& own, const std::string& what_it_has) const;
  [[nodiscard]] Found misfit_where(const std::function<bool(const audit::Misfit&)>& matters) const;
  [[nodiscard]] Found audited_where(const std::function<bool(const Finding&)>& matters) const;
  [[nodiscard]] const audit::Binary* binary_where(
      const std::function<bool(const audit::Binary&)>& matters) const;

  const audit::Audit& audit_;
  std::vector<audit::Misfit> misfits_;
  Findings audited_;
  mutable Strings quoted_;  ///< the messages of those that have been given as evidence
  Strings raisers_;         ///< the packages that the log's errors came from
  Strings library_path_;
  bool driver_works_;
};

}  // namespace envforge::doctor
