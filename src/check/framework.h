// The framework's own check, through the subject's Python.
#pragma once

#include "check/installation.h"
#include "check/report.h"

namespace envforge::check {

struct FrameworkOptions {
  fs::path work;  ///< a scratch folder
  std::chrono::seconds timeout;
  bool gpu_works = false;  ///< the smoke-train has passed, so the framework must see a GPU too
};

/// The planned framework, or for a foreign Python each one that it has.
Strings frameworks_of(const Installation& installation, std::chrono::seconds timeout, Report& report);

void check_framework(const std::string& name, const Installation& installation,
                     const FrameworkOptions& options, Report& report);

}  // namespace envforge::check
