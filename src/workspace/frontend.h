#pragma once

#include "model/finding.h"
#include "util/reporter.h"

namespace envforge {

/// What a use case needs from the program that shows its progress.
class Frontend : public Reporter {
 public:
  virtual void show(const Findings& findings) = 0;
  /// Asks whether this code may run. The answer is no if there is nobody to ask.
  virtual bool approve(const Strings& descriptions) = 0;
};

}  // namespace envforge
