#include "pipeline/replan.h"

#include "pipeline/locking.h"

namespace envforge::pipeline {

Replan replan(const plan::Matrix& matrix, const manifest::Manifest& manifest, const lock::Lock& lock,
              const lock::Entry& installed, const host::Host& host, bool upgrade) {
  Replan result;
  result.broken = plan::check_fit(matrix, manifest, installed.choice, host);
  std::erase_if(result.broken, [](const Finding& finding) { return finding.severity != Severity::error; });
  if (!upgrade)
    result.entry = result.broken.empty() ? &installed : lock::entry_for(lock, matrix, manifest, host);
  if (result.entry != nullptr) {
    result.choice = result.entry->choice;
  } else {
    const plan::Plan plan =
        plan::make_plan(matrix, manifest, {host}, upgrade ? nullptr : &installed.choice.stack);
    if (!plan.ok()) throw NoStack(plan);
    result.choice = plan.choices().at(0);
    for (const lock::Entry& entry : lock.entries) {
      if (entry.choice == result.choice && entry.glibc <= host.glibc) result.entry = &entry;
    }
  }
  result.findings = plan::check_fit(matrix, manifest, result.choice, host);
  return result;
}

}  // namespace envforge::pipeline
