#pragma once

#include "plan/planner.h"
#include "resolve/need.h"

namespace envforge {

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

/// Why the hosts that get no stack get none.
Findings refusals_in(const plan::Plan& plan);

/// For a refusal that nothing has mended.
[[noreturn]] void raise_refusal(const Refusal& refusal);

template <class T>
T value_or_raise(Result<T> result) {
  if (!result) raise_refusal(result.refusal());
  return std::move(*result);
}

}  // namespace envforge
