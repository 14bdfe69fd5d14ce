#include "commands/watching.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "doctor/stack_sampler.h"
#include "doctor/verdict.h"
#include "os/conventions.h"
#include "os/interrupt.h"
#include "os/job.h"
#include "os/system.h"
#include "sync/nearest.h"
#include "workspace/generations.h"
#include "workspace/running.h"
#include "workspace/workspace.h"

namespace envforge {

namespace {

/// Takes both kinds of sample.
class Watcher {
 public:
  /// `job_env` gets what the job needs for its stacks to be read, unless it is running already.
  Watcher(Workspace& workspace, const WatchOptions& options, Environ& job_env)
      : libraries_(workspace.matrix().libraries) {
    try {
      if (on_windows) throw failure("envforge does not do that on Windows", "");
      Locations locations = choose_locations(workspace, options.sources);
      // A node with no network must not keep the job waiting.
      locations.network.retries = 0;
      const fs::path program = open_supplier(workspace, locations).clients().program("py-spy");
      work_.emplace(workspace.home().scratch(), temporary_folder(workspace.env()));
      stacks_.emplace(program, work_->path(), workspace.env());
      if (!options.command.empty()) stacks_->prepare(job_env);
    } catch (const Error& error) {
      stacks_.reset();
      why_no_stacks_ = std::string(error.what()) +
                       (on_windows ? ""
                                   : ". Put py-spy on PATH, or run `envforge watch --mirror none -- true` "
                                     "once on a machine that has a network and shares this home");
    }
    sampler_.emplace(workspace.env(), job_env, options.interval);
  }

  /// Returns false once the process has ended.
  bool sample(unsigned pid) {
    if (!sampler_->sample(pid)) return false;
    if (stacks_) stacks_->sample(sampler_->pids(), sampler_->seconds());
    return true;
  }

  [[nodiscard]] const doctor::Observation& observation() const { return sampler_->observation(); }

  [[nodiscard]] Watched so_far(std::optional<int> status = std::nullopt) const {
    Watched result{observation(), {}, stacks_ ? stacks_->stacks() : doctor::Stacks(), {}, status};
    if (!stacks_) result.stacks.why_missing = why_no_stacks_;
    result.observation.ended_well = status == 0;
    result.observation.ended_badly = status.value_or(0) != 0;
    result.verdict = doctor::judge_job(result.observation, libraries_);
    result.places = doctor::find_places(result.stacks, result.observation, result.verdict, usable_cores());
    // The cure for the very line says more than the general advice.
    if (result.verdict.state == doctor::JobState::starved && !result.places.findings.empty())
      result.verdict.findings[0].fix = "look first at the line of your code that is named below";
    add_new(result.verdict.findings, result.places.findings);
    return result;
  }

  Watched finish(std::optional<int> status) {
    if (stacks_) stacks_->finish(sampler_->seconds());
    return so_far(status);
  }

 private:
  const Libraries& libraries_;
  std::optional<Scratch> work_;
  std::optional<doctor::StackSampler> stacks_;
  std::string why_no_stacks_;
  std::optional<doctor::Sampler> sampler_;
};

int follow_command(Job& job, std::chrono::milliseconds interval, Watcher& watcher, Reporter& reporter) {
  using doctor::JobState;
  const auto samples_per_minute =
      static_cast<std::size_t>(std::max<long>(1, std::chrono::minutes(1) / interval));
  std::optional<int> status;
  for (JobState last = JobState::unknown; !status; status = job.wait_for(interval)) {
    watcher.sample(job.pid());
    const std::size_t count = watcher.observation().samples.size();
    if (count == 0 || count % samples_per_minute != 0) continue;
    // A job that hangs never ends by itself, so the user must be told while it is running.
    const Watched now = watcher.so_far();
    const JobState state = now.verdict.state;
    const bool is_waiting =
        state == JobState::stalled || state == JobState::compiling || state == JobState::memory_taken;
    if (std::exchange(last, state) == state || !is_waiting) continue;
    reporter.warn(now.verdict.findings[0].message);
    if (state == JobState::stalled && !now.places.findings.empty())
      reporter.warn(now.places.findings[0].message);
  }
  dismiss_interrupts();
  return *status;
}

void follow_process(const WatchOptions& options, Watcher& watcher, Reporter& reporter) {
  if (!watcher.sample(options.pid))
    throw bad_input(fmt::format("there is no process {}", options.pid),
                    "in a notebook, `import os; os.getpid()` gives the kernel's number");
  defer_interrupts();
  reporter.note(fmt::format("Watching process {}. Ctrl-C ends the watch, not the process.", options.pid));
  const auto end = std::chrono::steady_clock::now() + options.duration;
  try {
    do {
      interruptible_sleep(options.interval);
      if (!watcher.sample(options.pid)) break;
      options.on_sample(watcher.observation());
    } while (options.duration.count() == 0 || std::chrono::steady_clock::now() < end);
  } catch (const Interrupted&) {
    // Ctrl-C is the usual way to end a watch.
    dismiss_interrupts();
  }
}

}  // namespace

Watched watch_job(Workspace& workspace, const WatchOptions& options) {
  if (options.command.empty()) {
    Environ variables = variables_of_process(options.pid);
    Watcher watcher(workspace, options, variables);
    follow_process(options, watcher, workspace.frontend());
    return watcher.finish(std::nullopt);
  }
  std::optional<Inside> environment;
  if (options.environment) environment.emplace(workspace, *options.environment, options.cpu_only);
  Environ inside = environment ? environment->variables() : workspace.env();
  const fs::path program = environment ? environment->program(options.command[0])
                                       : require_program(options.command[0], inside, "check its name");
  Watcher watcher(workspace, options, inside);
  Job job(program, options.command, inside, options.output_to_stderr);
  return watcher.finish(follow_command(job, options.interval, watcher, workspace.frontend()));
}

}  // namespace envforge
