#include <fmt/format.h>

#include "cli/command.h"
#include "cli/holding.h"
#include "cli/inputs.h"
#include "cli/output/render.h"
#include "doctor/verdict.h"
#include "os/interrupt.h"
#include "os/job.h"

namespace envforge::cli {
namespace {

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
                       {"cores", s.cores}});
  return {{"ok", !has_error(verdict.findings)},
          {"verdict", verdict.name},
          {"findings", check::to_json(verdict.findings)},
          {"status", or_null(status)},
          {"gpu", text_or_null(seen.gpu)},
          {"utilisation", or_null(verdict.utilisation)},
          {"cores", verdict.cores},
          {"samples", samples}};
}

/// A job that hangs never ends by itself, so this says so at the time.
void tell_of_waiting(const doctor::Observation& seen, std::chrono::milliseconds interval, std::string& told,
                     Terminal& terminal) {
  const auto each = static_cast<std::size_t>(std::max<long>(1, std::chrono::minutes(1) / interval));
  if (seen.samples.empty() || seen.samples.size() % each != 0) return;
  const doctor::WatchVerdict verdict = doctor::judge_job(seen);
  if (std::exchange(told, verdict.name) != verdict.name &&
      has({"stalled", "compiling", "memory-taken"}, verdict.name))
    terminal.warn(verdict.findings[0].message);
}

void follow_process(unsigned pid, std::chrono::seconds duration, std::chrono::milliseconds interval,
                    doctor::Sampler& sampler, Terminal& terminal) {
  if (!sampler.sample(pid))
    throw bad_input(fmt::format("there is no process {}", pid),
                    "in a notebook, `import os; os.getpid()` gives the kernel's number");
  defer_interrupts();
  terminal.note(fmt::format("Watching process {}. Ctrl-C ends the watch, not the process.", pid));
  const auto end = std::chrono::steady_clock::now() + duration;
  try {
    do {
      interruptible_sleep(interval);
      if (!sampler.sample(pid)) break;
      terminal.show_live(format_charts(sampler.observation().samples, sampler.observation().gpu));
    } while (duration.count() == 0 || std::chrono::steady_clock::now() < end);
  } catch (const Interrupted&) {
    // That is how a watch is meant to end.
    dismiss_interrupts();
  }
  terminal.show_live("");
}

Exit watch(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const Strings command = arguments.all(trailing_command);
  if (command.empty() != arguments.has("--pid") || (arguments.has("--duration") && !command.empty()))
    throw bad_input("say what to watch: a command, or a running process",
                    "write `envforge watch [NAME] -- python train.py`, or `envforge watch --pid PID "
                    "[--duration SECONDS]`");
  const std::chrono::milliseconds interval(std::max(20U, arguments.number("--interval", 500)));
  Environ inside = env;
  std::optional<Held> held;
  if (arguments.has("NAME")) {
    held = hold_current(prefix::Environment(Home(env), arguments.get("NAME")));
    inside = activate::apply(activate::read_launch(held->generation.root()), env);
  }
  const fs::path program = command.empty() ? fs::path() : find_program(command[0], inside);
  if (!command.empty() && program.empty()) {
    terminal.error(system_failure("run", command[0], ENOENT).what(), "check its name");
    return static_cast<Exit>(127);
  }

  doctor::Sampler sampler(env, inside, interval);
  std::optional<int> status;
  if (command.empty()) {
    follow_process(arguments.number("--pid", 0), std::chrono::seconds(arguments.number("--duration", 0)),
                   interval, sampler, terminal);
  } else {
    Job job(program, command, inside, arguments.has("--json"));
    for (std::string told; !status; status = job.wait_for(interval)) {
      sampler.sample(job.pid());
      tell_of_waiting(sampler.observation(), interval, told, terminal);
    }
    dismiss_interrupts();
  }
  doctor::Observation seen = sampler.observation();
  seen.ended_well = status == 0;
  const doctor::WatchVerdict verdict = doctor::judge_job(seen);
  terminal.print(arguments.has("--json")
                     ? check::format_json(watch_json(seen, verdict, status))
                     : format_charts(seen.samples, seen.gpu) + format_findings(verdict.findings) +
                           "Verdict: " + verdict.name + "\n");
  return static_cast<Exit>(status.value_or(0));
}

}  // namespace

Command watch_command() {
  const Options own{
      {"NAME", Option::Kind::value, "The environment; without one, the command runs as it is"},
      {"--pid", Option::Kind::value, "Watch a running process, such as a notebook's kernel", "PID"},
      {"--duration", Option::Kind::value, "With --pid, stop after this long", "SECONDS"},
      {"--interval", Option::Kind::value, "The time between samples (default: 500)", "MILLISECONDS"},
      {trailing_command, Option::Kind::value, "The command and its arguments, after --"}};
  return {"watch", "Run a job, and say whether the GPU is busy, starved or unused",
          "envforge watch vision -- python train.py", own + json_option(), watch};
}

}  // namespace envforge::cli
