#include "commands/watch.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "commands/run_shell.h"
#include "os/interrupt.h"
#include "os/job.h"
#include "workspace/generations.h"

namespace envforge {

namespace {

int follow_command(Workspace& workspace, Job& job, std::chrono::milliseconds interval,
                   doctor::Sampler& sampler) {
  using doctor::JobState;
  const auto samples_per_minute =
      static_cast<std::size_t>(std::max<long>(1, std::chrono::minutes(1) / interval));
  std::optional<int> status;
  for (JobState last = JobState::unknown; !status; status = job.wait_for(interval)) {
    sampler.sample(job.pid());
    const doctor::Observation& seen = sampler.observation();
    if (seen.samples.empty() || seen.samples.size() % samples_per_minute != 0) continue;
    // A job that hangs never ends by itself, so the user must be told while it is running.
    const doctor::WatchVerdict verdict = doctor::judge_job(seen, workspace.matrix().libraries);
    const bool is_waiting = verdict.state == JobState::stalled || verdict.state == JobState::compiling ||
                            verdict.state == JobState::memory_taken;
    if (std::exchange(last, verdict.state) != verdict.state && is_waiting)
      workspace.frontend().warn(verdict.findings[0].message);
  }
  dismiss_interrupts();
  return *status;
}

void follow_process(const WatchOptions& options, doctor::Sampler& sampler, Reporter& reporter) {
  if (!sampler.sample(options.pid))
    throw bad_input(fmt::format("there is no process {}", options.pid),
                    "in a notebook, `import os; os.getpid()` gives the kernel's number");
  defer_interrupts();
  reporter.note(fmt::format("Watching process {}. Ctrl-C ends the watch, not the process.", options.pid));
  const auto end = std::chrono::steady_clock::now() + options.duration;
  try {
    do {
      interruptible_sleep(options.interval);
      if (!sampler.sample(options.pid)) break;
      options.on_sample(sampler.observation());
    } while (options.duration.count() == 0 || std::chrono::steady_clock::now() < end);
  } catch (const Interrupted&) {
    // Ctrl-C is the usual way to end a watch.
    dismiss_interrupts();
  }
}

}  // namespace

Watched watch(Workspace& workspace, const WatchOptions& options) {
  const Libraries& libraries = workspace.matrix().libraries;
  Environ inside = workspace.env();
  std::optional<HeldGeneration> held;
  if (!options.name.empty()) {
    held = hold_current(workspace, Environment(workspace.home(), options.name));
    activate::require_native(held->chosen);
    inside = activate::apply(activate::read_launch(held->generation.root()), inside);
    if (activate::mark_warning_shown(held->chosen, inside)) workspace.frontend().warn(held->chosen.misfit);
    activate::mark_used(held->generation.root());
  }
  const fs::path program =
      options.command.empty() ? fs::path() : require_program(options.command[0], inside, "check its name");

  doctor::Sampler sampler(workspace.env(),
                          options.command.empty() ? variables_of_process(options.pid) : inside,
                          options.interval);
  Watched result;
  if (options.command.empty()) {
    follow_process(options, sampler, workspace.frontend());
  } else {
    Job job(program, options.command, inside, options.output_to_stderr);
    result.status = follow_command(workspace, job, options.interval, sampler);
  }
  result.observation = sampler.observation();
  result.observation.ended_well = result.status == 0;
  result.verdict = doctor::judge_job(result.observation, libraries);
  return result;
}

}  // namespace envforge
