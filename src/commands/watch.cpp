#include <fmt/format.h>

#include "activate/launch.h"
#include "cli/options.h"
#include "cli/output/render.h"
#include "commands/launching.h"
#include "doctor/verdict.h"
#include "os/interrupt.h"
#include "os/job.h"
#include "sync/nearest.h"
#include "workspace/generations.h"
#include "workspace/running.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

struct WatchOptions {
  std::optional<Environment> environment;  ///< the one to run in
  Strings command;                         ///< empty to watch `pid`, which is running already
  unsigned pid = 0;
  std::chrono::seconds duration{};  ///< how long to watch `pid`; zero for as long as it runs
  std::chrono::milliseconds interval{};
  bool output_to_stderr = false;
  bool cpu_only = false;
  std::function<void(const doctor::Observation&)> on_sample{};  ///< called while `pid` is watched
};

struct Watched {
  doctor::Observation observation;
  doctor::WatchVerdict verdict;
  std::optional<int> status;  ///< the command's exit status
};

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

Watched watch(Workspace& workspace, const WatchOptions& options) {
  const Libraries& libraries = workspace.matrix().libraries;
  std::optional<Inside> environment;
  if (options.environment) environment.emplace(workspace, *options.environment, options.cpu_only);
  const Environ& inside = environment ? environment->variables() : workspace.env();
  fs::path program;
  if (!options.command.empty())
    program = environment ? environment->program(options.command[0])
                          : require_program(options.command[0], inside, "check its name");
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

using doctor::Sample;
using Measure = std::optional<double> (*)(const Sample&);

std::optional<double> gpu_percent(const Sample& sample) {
  return sample.utilisation;
}

std::optional<double> memory_used(const Sample& sample) {
  return sample.total == 0 ? std::nullopt : std::optional(static_cast<double>(sample.used));
}

/// It fits an 80-column terminal. Each column is the mean of its samples, on a scale from zero to `top`.
std::string chart(const std::vector<Sample>& samples, Measure measure, double top, const std::string& scale) {
  const std::size_t width = std::min<std::size_t>(samples.size(), 54);
  std::vector<double> columns;
  for (std::size_t column = 0; column < width; ++column) {
    const std::size_t from = column * samples.size() / width;
    const std::size_t to = (column + 1) * samples.size() / width;
    double sum = 0;
    for (std::size_t i = from; i < to; ++i) sum += measure(samples[i]).value_or(0);
    columns.push_back(sum / static_cast<double>(to - from));
  }
  const bool known =
      std::ranges::any_of(samples, [&](const Sample& sample) { return measure(sample).has_value(); });
  return known ? fmt::format("{}  0 to {}", sparkline(columns, 0, top), scale) : "unknown";
}

std::string format_charts(const std::vector<Sample>& samples, const std::string& gpu) {
  if (samples.empty()) return {};
  const double cores = std::ceil(std::max(1.0, std::ranges::max_element(samples, {}, &Sample::cores)->cores));
  const std::uint64_t total = samples.back().total;
  const Measure cpu = [](const Sample& sample) { return std::optional(sample.cores); };
  return fmt::format("{:.0f} s on {}\n", samples.back().seconds,
                     gpu.empty() ? "a machine with no GPU" : gpu) +
         format_table(
             {{"GPU", chart(samples, gpu_percent, 100, "100%")},
              {"Memory", chart(samples, memory_used, static_cast<double>(total), format_bytes(total))},
              {"CPU", chart(samples, cpu, cores, counted(static_cast<std::size_t>(cores), "core"))}});
}

Json watch_json(const doctor::Observation& seen, const doctor::WatchVerdict& verdict,
                std::optional<int> status) {
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  Json samples = Json::array();
  for (const Sample& s : seen.samples)
    samples.push_back({{"seconds", s.seconds},
                       {"utilisation", or_null(s.utilisation)},
                       {"memory_bytes", s.total == 0 ? Json() : Json(s.used)},
                       {"cores", s.cores},
                       {"memory_utilisation", s.utilisation ? Json(s.memory_utilisation) : Json()},
                       {"power_percent", or_null(s.power)}});
  return {{"ok", !has_error(verdict.findings)},
          {"verdict", name_of(verdict.state)},
          {"findings", check::to_json(verdict.findings)},
          {"status", or_null(status)},
          {"gpu", text_or_null(seen.gpu)},
          {"utilisation", or_null(verdict.utilisation)},
          {"cores", verdict.cores},
          {"samples", samples}};
}

Exit watch(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const Launch launch = read_launch(arguments, workspace);
  const Strings& command = launch.command;
  if (command.empty() != arguments.has("--pid") || (arguments.has("--duration") && !command.empty()))
    throw bad_input("say what to watch: a command, or a running process",
                    "write `envforge watch [NAME] -- python train.py`, or `envforge watch --pid PID "
                    "[--duration SECONDS]`");
  std::optional<Environment> environment;
  if (!launch.name.empty() || (!command.empty() && (!launch.manifest.empty() || arguments.has("--with") ||
                                                    arguments.has("--bundle") || nearest_manifest()))) {
    environment = environment_for(launch, arguments, workspace, terminal);
    if (!environment) return Exit::check_failed;
  }
  WatchOptions options{environment,
                       command,
                       arguments.number("--pid", 0),
                       std::chrono::seconds(arguments.number("--duration", 0)),
                       std::chrono::milliseconds(std::max(20U, arguments.number("--interval", 500))),
                       arguments.has("--json")};
  options.cpu_only = arguments.has("--cpu");
  options.on_sample = [&](const doctor::Observation& seen) {
    terminal.show_live(format_charts(seen.samples, seen.gpu));
  };
  const auto [seen, verdict, status] = watch(workspace, options);
  terminal.show_live("");
  terminal.print(arguments.has("--json")
                     ? check::format_json(watch_json(seen, verdict, status))
                     : fmt::format("{}{}Verdict: {}\n", format_charts(seen.samples, seen.gpu),
                                   format_findings(verdict.findings), name_of(verdict.state)));
  return static_cast<Exit>(status.value_or(0));
}

}  // namespace

Command watch_command() {
  const Options own{
      {"NAME", Option::Kind::value, "The environment (default: the project's; outside a project, none)"},
      {"--pid", Option::Kind::value, "Watch a running process, such as a notebook's kernel", "PID"},
      {"--duration", Option::Kind::value, "With --pid, stop after this long", "SECONDS"},
      {"--interval", Option::Kind::value, "The time between samples (default: 500)", "MILLISECONDS"},
      {trailing_command, Option::Kind::value, "The command and its arguments, after --"}};
  return {"watch",
          "Run a job, and say whether the GPU is busy, starved or unused",
          "envforge watch python train.py",
          own + launch_options() + json_option(),
          watch,
          mark_command};
}

}  // namespace envforge::cli
