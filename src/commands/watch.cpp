#include <fmt/format.h>

#include "activate/launch.h"
#include "cli/options.h"
#include "cli/output/render.h"
#include "commands/launching.h"
#include "commands/watching.h"
#include "doctor/verdict.h"
#include "doctor/watch_page.h"
#include "os/disk.h"
#include "sync/nearest.h"
#include "workspace/generations.h"
#include "workspace/running.h"
#include "workspace/workspace.h"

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

std::string format_places(const Watched& watched) {
  constexpr std::size_t most_shown = 5;
  if (watched.stacks.windows.empty())
    return fmt::format("Python's stacks were not sampled: {}\n", watched.stacks.why_missing);
  std::vector<Strings> rows;
  for (const doctor::TimedPlace& each : watched.places.places) {
    if (rows.size() < most_shown && watched.verdict.state != doctor::JobState::busy)
      rows.push_back(
          {fmt::format("{:4.0f}%", each.share * 100), doctor::describe_place(each.place), each.code});
  }
  return rows.empty() ? "" : watched.places.title + ":\n" + format_table(rows);
}

void require_place_for_page(const fs::path& file) {
  const bool is_page =
      !present(file) || (is_file(file) && has({".html", ".htm"}, lower(file.extension().string())));
  if (!is_page)
    throw bad_input(file.string() + " exists, and is not an HTML page",
                    "give --html a name that ends in .html");
  if (disk::is_read_only(real_path(file).parent_path()))
    throw bad_input(fmt::format("the folder of {} is missing or cannot be written", file.string()),
                    "give --html another path");
}

Json watch_json(const Watched& watched) {
  const auto& [seen, verdict, stacks, found, status] = watched;
  Json places = Json::array();
  for (const doctor::TimedPlace& each : found.places)
    places.push_back({{"file", each.place.file},
                      {"line", each.place.line},
                      {"function", each.place.function},
                      {"share", std::round(each.share * 100) / 100}});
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
          {"places", places},
          {"not_sampled", text_or_null(stacks.why_missing)},
          {"samples", samples}};
}

Exit watch(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const Launch launch = read_launch(arguments, workspace);
  const Strings& command = launch.command;
  if (command.empty() != arguments.has("--pid") || (arguments.has("--duration") && !command.empty()))
    throw bad_input("say what to watch: a command, or a running process",
                    "write `envforge watch [NAME] -- python train.py`, or `envforge watch --pid PID "
                    "[--duration SECONDS]`");
  const fs::path page = arguments.get("--html");
  // A job may run for days, and must not be lost to a wrong path at its end.
  if (!page.empty()) require_place_for_page(page);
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
  options.sources = read_source_options(arguments);
  options.on_sample = [&](const doctor::Observation& seen) {
    terminal.show_live(format_charts(seen.samples, seen.gpu));
  };
  const Watched watched = watch_job(workspace, options);
  terminal.show_live("");
  terminal.print(arguments.has("--json")
                     ? check::format_json(watch_json(watched))
                     : fmt::format("{}{}{}Verdict: {}\n",
                                   format_charts(watched.observation.samples, watched.observation.gpu),
                                   format_places(watched), format_findings(watched.verdict.findings),
                                   name_of(watched.verdict.state)));
  if (!page.empty()) {
    disk::replace_file(
        page, doctor::watch_page(watched.observation, watched.verdict, watched.places, watched.stacks));
    terminal.note("Wrote " + page.string());
  }
  return static_cast<Exit>(watched.status.value_or(0));
}

}  // namespace

Command watch_command() {
  const Options own{
      {"NAME", Option::Kind::value, "The environment (default: the project's; outside a project, none)"},
      {"--pid", Option::Kind::value, "Watch a running process, such as a notebook's kernel", "PID"},
      {"--duration", Option::Kind::value, "With --pid, stop after this long", "SECONDS"},
      {"--interval", Option::Kind::value, "The time between samples (default: 500)", "MILLISECONDS"},
      {"--html", Option::Kind::value, "Also write a page with charts and a flame graph", "FILE"},
      {trailing_command, Option::Kind::value, "The command and its arguments, after --"}};
  return {"watch",
          "Run a job, and say whether it uses the GPU and where its time goes",
          "envforge watch python train.py",
          own + launch_options() + json_option(),
          watch,
          mark_command};
}

}  // namespace envforge::cli
