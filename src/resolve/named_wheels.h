// What the wheels that the user names show in their metadata and their Python code. Some keep their GPU code
// in another package, which only an extra installs.
#pragma once

#include "resolve/pin_moves.h"
#include "resolve/resolve.h"

namespace envforge {

class NamedWheels {
 public:
  /// The arguments must outlive this object.
  NamedWheels(Solver& solver, const plan::Matrix& matrix, const Conditions& conditions)
      : solver_(solver), matrix_(matrix), conditions_(conditions) {}

  /// By name, for those that the tables and the earlier lock say nothing of.
  [[nodiscard]] std::map<std::string, plan::WheelContents> read(const PipProblem& problem,
                                                                const Packages& packages) const;
  /// Asks for each extra that holds a package's own part for the stack's framework. Returns whether it has
  /// changed `problem`.
  bool add_parts_for_framework(const PipSolve& search, PipProblem& problem, const Packages& packages) const;
  /// pip and uv pass over an extra that a release does not have.
  [[nodiscard]] Stop require_cuda_extras(const PipProblem& problem, const Packages& packages) const;
  /// A part for CUDA may be large and the package works without it, so that extra is only named.
  void name_parts_for_cuda(const PipProblem& problem, const Packages& packages) const;

 private:
  [[nodiscard]] bool is_settled(const Package& package) const;

  Solver& solver_;
  const plan::Matrix& matrix_;
  const Conditions& conditions_;
};

}  // namespace envforge
