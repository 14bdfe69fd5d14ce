#include "commands/report.h"

#include "lab/report.h"
#include "lock/lock_file.h"
#include "workspace/hosts.h"

namespace envforge {

std::vector<lab::Compared> report_results(Workspace& workspace, const ReportOptions& options) {
  const lock::Lock lock =
      options.lock.empty() ? lock::Lock() : lock::read_lock(lock::lock_path_for(options.lock));
  lab::Expectations expected{options.lock.empty() ? nullptr : &lock, {}, options.max_age};
  if (!options.host_files.empty())
    expected.hosts = choose_hosts({options.host_files, "", {}}, workspace.matrix(), host::Host());
  std::vector<lab::Compared> results = lab::compare_results(lab::read_results(options.results), expected);
  if (!options.page.empty()) {
    lab::write_results_page(options.page, results);
    workspace.frontend().note("Wrote " + options.page.string());
  }
  return results;
}

}  // namespace envforge
