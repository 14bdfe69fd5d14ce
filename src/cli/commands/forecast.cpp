#include "commands/forecast.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"

namespace envforge::cli {

namespace {

using Outcome = Forecast::Outcome;
using Forecasts = std::vector<Forecast>;

const char* outcome_name(Outcome outcome) {
  return outcome == Outcome::kept ? "kept" : (outcome == Outcome::rebuilt ? "rebuilt" : "broken");
}

/// A row for each host, and a column for each environment.
std::string format_outcomes(const Forecasts& forecasts) {
  std::vector<Strings> rows{{"HOST", "WILL HAVE"}};
  std::map<Strings, std::size_t> places;
  std::map<Strings, unsigned> namesakes;
  for (const Forecast& each : forecasts) {
    if (rows[0].size() == 2 || rows[0].back() != each.environment) rows[0].push_back(each.environment);
    Strings host{each.host.name, each.host.summary()};
    const unsigned number = namesakes[{host[0], host[1], each.environment}]++;
    const auto [place, is_new] = places.try_emplace({host[0], host[1], std::to_string(number)}, rows.size());
    if (is_new) rows.push_back(host);
    rows[place->second].resize(rows[0].size() - 1, "-");
    rows[place->second].emplace_back(outcome_name(each.outcome));
  }
  for (Strings& row : rows) row.resize(rows[0].size(), "-");
  return format_table(rows);
}

/// Hosts for which there is the same to say share a paragraph.
std::string format_reasons(const Forecasts& forecasts) {
  std::map<Strings, host::Hosts> alike;
  for (const Forecast& each : forecasts) {
    Findings findings = each.findings;
    if (each.outcome == Outcome::kept)
      std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::info; });
    if (each.outcome == Outcome::kept && findings.empty()) continue;
    const std::string with = each.outcome == Outcome::rebuilt ? " with " + each.stack->summary() : "";
    alike[{outcome_name(each.outcome) + with, each.environment, format_findings(findings)}].push_back(
        each.host);
  }
  std::string text;
  for (const auto& [key, hosts] : alike)
    text += fmt::format("\n{} on {}: {}\n{}", key[1], names_of(hosts), key[0], key[2]);
  return text;
}

Exit show_forecast(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const Forecasts forecasts = forecast(workspace, arguments.all("NAME"), read_host_options(arguments));
  const auto count = [&](Outcome outcome) {
    return std::ranges::count(forecasts, outcome, &Forecast::outcome);
  };
  if (arguments.has("--json")) {
    Json rows = Json::array();
    for (const Forecast& each : forecasts)
      rows.push_back({{"host", each.host.name},
                      {"environment", each.environment},
                      {"outcome", outcome_name(each.outcome)},
                      {"stack", each.stack ? check::to_json(*each.stack, each.host.platform) : Json()},
                      {"findings", check::to_json(each.findings)}});
    terminal.print(check::format_json({{"ok", count(Outcome::broken) == 0}, {"rows", rows}}));
  } else if (forecasts.empty()) {
    terminal.note("There are no environments. A manifest with its lock can be given too.");
  } else {
    terminal.print(fmt::format("{}{} kept, {} rebuilt, {} broken\n{}", format_outcomes(forecasts),
                               count(Outcome::kept), count(Outcome::rebuilt), count(Outcome::broken),
                               format_reasons(forecasts)));
  }
  return count(Outcome::broken) == 0 ? Exit::done : Exit::no_stack;
}

}  // namespace

Command forecast_command() {
  const Options own{
      {"NAME", Option::Kind::values, "An environment (default: all), or a manifest with its lock"}};
  return {"forecast", "Before a driver update: say which environments are kept, rebuilt or broken",
          "envforge forecast --host hosts --driver 590", own + host_options() + json_option(), show_forecast};
}

}  // namespace envforge::cli
