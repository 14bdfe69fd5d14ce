// Chooses between the causes of what a log shows.
#pragma once

#include "logs/examiner.h"
#include "logs/known_facts.h"
#include "plan/matrix.h"

namespace envforge::logs {

struct LogVerdict {
  Findings findings;         ///< most likely first
  Strings unexplained;       ///< the errors that no rule knows
  bool blames_host = false;  ///< the likeliest cause lies in the machine
  StringMap facts{};         ///< those of the text that were understood, for showing
  /// Its output would decide between the causes. It is empty if they are decided, or if there is no error.
  std::string next_command{};
  bool is_clear = false;  ///< the likeliest cause is more than the best of several guesses
};

LogVerdict conclude(const LogContents& log, const plan::Matrix& matrix, const KnownFacts& known);
LogVerdict examine_text(std::string_view text, const plan::Matrix& matrix, const KnownFacts& known);

struct ExplainedError {
  Finding finding;
  bool blames_host;
  bool is_clear;  ///< as in LogVerdict
};

/// The likeliest cause of the error in a short text. It is absent if no rule finds an error there.
std::optional<ExplainedError> explain_error(const std::string& text, const plan::Matrix& matrix,
                                            const KnownFacts& known = {});

}  // namespace envforge::logs
