#pragma once

#include "model/finding.h"
#include "util/reporter.h"

namespace envforge {

/// What a use case needs from the program that shows its progress.
class Frontend : public Reporter {
 public:
  virtual void show(const Findings& findings) = 0;
  /// Asks for a yes or a no. The answer is no if there is nobody to ask.
  virtual bool confirm(const std::string& question) = 0;
};

}  // namespace envforge
