#pragma once

#include "check/installation.h"
#include "check/report.h"
#include "host/detect.h"
#include "util/reporter.h"

namespace envforge::check {

struct Options {
  std::chrono::seconds timeout{600};  ///< for each child process
  bool require_gpu = false;
  std::vector<host::Gpu> described;  ///< audited along with this machine's; nothing runs on them
};

/// Audits the libraries, trains on each GPU, and then runs each framework's probe. It makes its scratch
/// folder inside `scratch`.
Report run_check(const Installation& installation, const host::Machine& machine, const Options& options,
                 const fs::path& scratch, Reporter& reporter);

}  // namespace envforge::check
