#include <fmt/format.h>

#include "cleanup/ad_hoc.h"
#include "cli/options.h"
#include "cli/output/render.h"
#include "cli/user_environments.h"
#include "locking/no_stack.h"
#include "locking/replanning.h"
#include "model/stack.h"
#include "plan/forward_compat.h"
#include "plan/lock_entries.h"
#include "workspace/generations.h"
#include "workspace/hosts.h"
#include "workspace/locked_subject.h"
#include "workspace/served_hosts.h"
#include "workspace/site_hosts.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

struct Forecast {
  enum class Outcome { kept, rebuilt, broken };

  host::Host host;  ///< with the new driver
  std::string environment;
  Outcome outcome = Outcome::broken;
  std::optional<Stack> stack{};  ///< what the host would then run
  Findings findings{};
  bool used_forward_compat = false;  ///< with today's driver
  bool uses_forward_compat = false;
  bool fits_today = true;
};

/// The planner knows only the new driver, so its fixes lack the simplest one.
void offer_todays_driver(const host::Host& today, Findings& findings) {
  const std::string keep = fmt::format("keep today's driver, {}, which works", today.driver.text());
  for (Finding& finding : findings) {
    if (finding.severity != Severity::error) continue;
    if (finding.alternatives.empty() && !finding.fix.empty()) finding.alternatives = {finding.fix};
    finding.alternatives.insert(finding.alternatives.begin(), keep);
    finding.fix = join(finding.alternatives, "; or ");
  }
}

/// The hosts as they are today.
host::Hosts hosts_today(Workspace& workspace, const HostOptions& options,
                        const plan::ServedStacks& installed) {
  if (!options.files.empty())
    return choose_hosts({options.files, "", {}, options.os, options.arch}, workspace.matrix(), host::Host());
  const host::Host& own = workspace.machine().host;
  if (!options.gpus.empty()) return choose_hosts(options, workspace.matrix(), own);
  host::Hosts hosts = all_hosts(installed);
  std::erase_if(
      hosts, [&](const host::Host& host) { return host.gpus.empty() || host::is_same_machine(host, own); });
  if (!own.gpus.empty() || hosts.empty()) hosts.insert(hosts.begin(), own);
  return hosts;
}

Forecast forecast_host(const plan::Matrix& matrix, const LockedSubject& subject, Replanner& replanner,
                       const host::Host& today, const host::Host& later) {
  Choice before;
  bool is_new_platform = false;
  if (!subject.installed.empty()) {
    const std::optional<std::size_t> place =
        plan::stack_for(matrix, subject.manifest, subject.installed, today);
    before = place ? subject.installed[*place].entry.choice : replanner.stack_of(today);
  } else {
    const lock::Entry* entry = plan::entry_for(subject.lock, matrix, subject.manifest, today);
    is_new_platform = std::ranges::none_of(subject.lock.entries, [&](const lock::Entry& each) {
      return each.platform.is_same_kind(later.platform);
    });
    before = (entry != nullptr ? *entry : subject.lock.entries.at(0)).choice;
  }
  Forecast row{later, subject.name};
  try {
    const Replan plan =
        is_new_platform ? replanner.for_new_platform(later, before) : replanner.least_change(later, before);
    row = {later, subject.name, plan.keeps_stack() ? Forecast::Outcome::kept : Forecast::Outcome::rebuilt,
           plan.after.stack, plan.broken};
    // The old stack's errors are only the reason for the change.
    for (Finding& finding : row.findings) finding.severity = Severity::warning;
    add_new(row.findings, plan.findings);
    row.used_forward_compat =
        plan::uses_forward_compat(plan::look_up(matrix, before.stack, today.platform), today);
    row.uses_forward_compat =
        plan::uses_forward_compat(plan::look_up(matrix, plan.after.stack, later.platform), later);
    if (!plan.is_locked)
      row.findings.push_back({Cause::version_conflict, Severity::warning,
                              "the lock has no entry for this driver yet, so it is not certain that the "
                              "packages will fit together",
                              "run `envforge lock` with this host and --driver before the upgrade"});
  } catch (const NoStack& refusal) {
    row.findings = refusal.findings();
  }
  if (later.gpus.empty() && !before.stack.cuda.empty())
    row.findings.push_back({Cause::gpu_hidden, Severity::warning,
                            "no GPU is known for this host, so only the driver was checked",
                            "describe your GPU machines with --host or --gpu"});
  row.fits_today = row.outcome == Forecast::Outcome::kept || today.driver == later.driver ||
                   !has_error(plan::check_fit(matrix, subject.manifest, before, today));
  if (!row.fits_today) {
    row.findings.insert(
        row.findings.begin(),
        {Cause::harmless, Severity::info,
         "this environment cannot run there today either, so the new driver is not the cause", ""});
  } else if (row.outcome == Forecast::Outcome::broken && !today.driver.empty() &&
             today.driver != later.driver) {
    offer_todays_driver(today, row.findings);
  }
  return row;
}

void forecast_subject(Workspace& workspace, const LockedSubject& subject, const HostOptions& options,
                      std::vector<Forecast>& rows) {
  const plan::Matrix& matrix = workspace.matrix();
  const host::Hosts today = hosts_today(workspace, options, subject.installed);
  const host::Hosts later = choose_hosts(options, matrix, today);
  Replanner replanner(matrix, subject.manifest, subject.lock, subject.installed);
  for (std::size_t i = 0; i < today.size(); ++i)
    rows.push_back(forecast_host(matrix, subject, replanner, today[i], later.at(i)));
}

/// Each of `subjects` is an environment's name, or a manifest with its lock. With none, every environment is
/// taken. Without described hosts, an environment's own hosts are, and this machine if it has a GPU.
std::vector<Forecast> forecast(Workspace& workspace, const Strings& subjects, const HostOptions& hosts) {
  // A mistake in the options must be reported even if there is no environment.
  const host::Hosts described =
      choose_hosts(hosts, workspace.matrix(), hosts.files.empty() ? workspace.machine().host : host::Host());
  std::vector<Forecast> rows;
  for (const std::string& given : subjects.empty() ? listed_names(workspace.home()) : subjects) {
    try {
      forecast_subject(workspace, open_locked_subject(workspace, given), hosts, rows);
    } catch (const Error& error) {
      // One unreadable environment must not hide the others, and `regenerate` would fail on it.
      if (!subjects.empty()) throw;
      for (const host::Host& host : described)
        rows.push_back({host,
                        given,
                        Forecast::Outcome::broken,
                        std::nullopt,
                        {{Cause::wrong_library, Severity::error, error.what(), error.fix()}}});
    }
  }
  return rows;
}

using Outcome = Forecast::Outcome;
using Forecasts = std::vector<Forecast>;

const char* outcome_name(Outcome outcome) {
  return outcome == Outcome::kept ? "kept" : (outcome == Outcome::rebuilt ? "rebuilt" : "broken");
}

bool is_broken_already(const Forecast& forecast) {
  return forecast.outcome == Outcome::broken && !forecast.fits_today;
}

std::string outcome_text(const Forecast& forecast) {
  return is_broken_already(forecast) ? "broken already" : outcome_name(forecast.outcome);
}

/// A row for each host, and a column for each environment.
std::string format_outcomes(const Forecasts& forecasts) {
  std::vector<Strings> rows{{"HOST", "WILL HAVE"}};
  std::map<Strings, std::size_t> places;
  std::map<Strings, unsigned> namesakes;
  for (const Forecast& each : forecasts) {
    if (rows[0].size() == 2 || rows[0].back() != each.environment) rows[0].push_back(each.environment);
    Strings host{each.host.label(), each.host.summary()};
    const unsigned number = namesakes[{host[0], host[1], each.environment}]++;
    const auto [place, is_new] = places.try_emplace({host[0], host[1], std::to_string(number)}, rows.size());
    if (is_new) rows.push_back(host);
    rows[place->second].resize(rows[0].size() - 1, "-");
    rows[place->second].push_back(outcome_text(each));
  }
  for (Strings& row : rows) row.resize(rows[0].size(), "-");
  std::vector<Strings> distinct;
  for (const Strings& row : rows) {
    const auto same = std::ranges::find_if(distinct, [&](const Strings& other) {
      return std::equal(row.begin() + 1, row.end(), other.begin() + 1);
    });
    if (same == distinct.end())
      distinct.push_back(row);
    else
      (*same)[0] += ", " + row[0];
  }
  return format_table(distinct);
}

/// A row for each environment and outcome, since many users' environments would not fit side by side.
std::string format_by_environment(const Forecasts& forecasts) {
  std::map<std::pair<std::string, std::string>, host::Hosts> alike;
  for (const Forecast& each : forecasts) alike[{each.environment, outcome_text(each)}].push_back(each.host);
  std::vector<Strings> rows{{"ENVIRONMENT", "OUTCOME", "HOSTS"}};
  for (const auto& [key, hosts] : alike) rows.push_back({key.first, key.second, names_of(hosts)});
  return format_table(rows);
}

/// Hosts for which there is the same to say share a paragraph.
std::string format_reasons(const Forecasts& forecasts) {
  std::map<Strings, host::Hosts> alike;
  for (const Forecast& each : forecasts) {
    Findings findings = each.findings;
    if (each.outcome == Outcome::kept)
      std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::info; });
    if (each.outcome == Outcome::kept && each.uses_forward_compat != each.used_forward_compat)
      findings.push_back(
          {Cause::harmless, Severity::info,
           fmt::format(
               "with the new driver it {} NVIDIA's forward-compatibility package; that needs no action",
               each.uses_forward_compat ? "starts to use" : "stops using"),
           ""});
    if (each.outcome == Outcome::kept && findings.empty()) continue;
    const std::string with = each.outcome == Outcome::rebuilt ? " with " + each.stack->summary() : "";
    alike[{outcome_text(each) + with, each.environment, format_findings(findings)}].push_back(each.host);
  }
  std::string text;
  for (const auto& [key, hosts] : alike)
    text += fmt::format("\n{} on {}: {}\n{}", key[1], names_of(hosts), key[0], key[2]);
  return text;
}

Exit show_forecast(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const HostOptions hosts = with_site_hosts(workspace, read_host_options(arguments));
  Forecasts forecasts = forecast(workspace, arguments.all("NAME"), hosts);
  Strings unread;
  for (const std::string& place : arguments.all("--users"))
    append(unread, visit_user_environments(
                       workspace, place, [&](const fs::path& user, const Environment& environment) {
                         LockedSubject subject = open_locked_environment(workspace, environment);
                         subject.name = user.string() + ": " + subject.name;
                         forecast_subject(workspace, subject, hosts, forecasts);
                       }));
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
                      {"fits_today", each.fits_today},
                      {"uses_forward_compat", each.uses_forward_compat},
                      {"findings", check::to_json(each.findings)}});
    terminal.print(check::format_json(
        {{"ok", count(Outcome::broken) == 0 && unread.empty()}, {"rows", rows}, {"unread", unread}}));
  } else if (forecasts.empty()) {
    terminal.note(
        fmt::format("There are no environments in {}. You can also name a manifest with its lock, or other "
                    "users' home folders with --users.",
                    workspace.home().root().string()));
  } else {
    const auto already = std::ranges::count_if(forecasts, is_broken_already);
    terminal.print(
        fmt::format("{}{} kept, {} rebuilt, {} broken{}\n{}",
                    arguments.has("--users") ? format_by_environment(forecasts) : format_outcomes(forecasts),
                    count(Outcome::kept), count(Outcome::rebuilt), count(Outcome::broken),
                    already == 0 ? "" : fmt::format(" ({} of them already with today's driver)", already),
                    format_reasons(forecasts)));
  }
  if (count(Outcome::broken) > 0) return Exit::no_stack;
  return unread.empty() ? Exit::done : Exit::failed;
}

}  // namespace

Command forecast_command() {
  const Options own{
      {"NAME", Option::Kind::values, "An environment (default: all), or a manifest with its lock"},
      {"--users", Option::Kind::values,
       "Also look at these users' home folders, or all those in a folder such as /home", "PATH"}};
  return {"forecast", "Before a driver update: say which environments are kept, rebuilt or broken",
          "envforge forecast --host hosts --driver 590", own + host_options() + json_option(), show_forecast};
}

}  // namespace envforge::cli
