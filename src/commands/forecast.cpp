#include "commands/forecast.h"

#include "locking/no_stack.h"
#include "locking/replanning.h"
#include "plan/lock_entries.h"
#include "workspace/generations.h"
#include "workspace/locked_subject.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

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
    if (!plan.is_locked)
      row.findings.push_back(
          {Cause::version_conflict, Severity::warning,
           "the lock has no entry for this driver, so its packages have yet to be resolved",
           "run `envforge lock` with this host and --driver before the upgrade"});
  } catch (const NoStack& refusal) {
    row.findings = refusal.findings();
  }
  if (row.outcome != Forecast::Outcome::kept && today.driver != later.driver &&
      has_error(plan::check_fit(matrix, subject.manifest, before, today)))
    row.findings.push_back(
        {Cause::harmless, Severity::info, "this host has no stack that fits it today either", ""});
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

}  // namespace

std::vector<Forecast> forecast(Workspace& workspace, const Strings& subjects, const HostOptions& hosts) {
  // A mistake in the options must be reported even if there is no environment.
  const host::Hosts described =
      choose_hosts(hosts, workspace.matrix(), hosts.files.empty() ? workspace.machine().host : host::Host());
  std::vector<Forecast> rows;
  for (const std::string& given : subjects.empty() ? Environment::names(workspace.home()) : subjects) {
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

}  // namespace envforge
