#include "pipeline/removal.h"

#include "home/mount.h"
#include "os/interrupt.h"
#include "prefix/kernels.h"
#include "prefix/removal.h"

namespace envforge::pipeline {

namespace {

void warn_of_local_locks(Workspace& workspace) {
  if (const auto fault = find_local_locks(workspace.home().root(), workspace.env()))
    workspace.frontend().warn(fault->message + "; " + fault->fix);
}

}  // namespace

Removed remove_environment(Workspace& workspace, const std::string& name) {
  const Home& home = workspace.home();
  const prefix::Environment environment(home, name);
  // A removal that was cut short has left no link, but it can still be finished.
  if (!has(prefix::Environment::names(home), name) && environment.generations().empty() &&
      environment.prefix().empty())
    std::ignore = environment.require_current();
  warn_of_local_locks(workspace);
  defer_interrupts();
  return {prefix::remove_environment(home, environment, workspace.frontend()),
          prefix::remove_kernels(environment, workspace.env())};
}

std::vector<prefix::Garbage> collect_garbage(Workspace& workspace, const prefix::CollectOptions& options) {
  warn_of_local_locks(workspace);
  defer_interrupts();
  return prefix::collect_garbage(workspace.home(), options, workspace.frontend());
}

}  // namespace envforge::pipeline
