#include "pipeline/removal.h"

#include "os/interrupt.h"
#include "prefix/kernels.h"
#include "prefix/removal.h"

namespace envforge::pipeline {

Removed remove_environment(Workspace& workspace, const std::string& name) {
  const Home& home = workspace.home();
  const prefix::Environment environment(home, name);
  // A removal that was cut short has left no link, but it can still be finished.
  if (!has(prefix::Environment::names(home), name) && environment.generations().empty() &&
      environment.prefix().empty())
    std::ignore = environment.require_current();
  defer_interrupts();
  return {prefix::remove_environment(home, environment, workspace.frontend()),
          prefix::remove_kernels(environment, workspace.env())};
}

std::vector<prefix::Garbage> collect_garbage(Workspace& workspace, const prefix::CollectOptions& options) {
  defer_interrupts();
  return prefix::collect_garbage(workspace.home(), options, workspace.frontend());
}

}  // namespace envforge::pipeline
