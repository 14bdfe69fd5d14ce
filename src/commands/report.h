#pragma once

#include "lab/comparison.h"
#include "workspace/workspace.h"

namespace envforge {

struct ReportOptions {
  Strings results;
  fs::path lock;  ///< empty for none
  fs::path page;  ///< empty for none
  Strings host_files;
  std::chrono::hours max_age;
};

/// Compares results of `check --json`, and writes the page.
std::vector<lab::Compared> report_results(Workspace& workspace, const ReportOptions& options);

}  // namespace envforge
