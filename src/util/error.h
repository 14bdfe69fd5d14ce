#pragma once

#include <stdexcept>
#include <string>

namespace envforge {

/// The process's exit status. These numbers are part of the interface.
enum class Exit { done = 0, failed = 1, bad_input = 2, no_stack = 3, check_failed = 4 };

/// The one failure type: what failed and why, and what to do next.
class Error : public std::runtime_error {
 public:
  Error(Exit exit, const std::string& message, std::string fix)
      : std::runtime_error(message), exit_(exit), fix_(std::move(fix)) {}
  [[nodiscard]] Exit exit() const { return exit_; }
  [[nodiscard]] const std::string& fix() const { return fix_; }

 private:
  Exit exit_;
  std::string fix_;
};

Error failure(const std::string& message, std::string fix);
Error bad_input(const std::string& message, std::string fix);

/// "cannot ACTION SUBJECT: reason", with a next step that suits the errno value.
Error system_failure(std::string_view action, std::string_view subject, int code);

/// Refuses a stored format that a later release wrote.
void require_format(unsigned long found, unsigned long supported, std::string_view subject);

}  // namespace envforge
