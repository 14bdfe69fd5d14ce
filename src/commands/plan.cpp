#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/relaxed.h"
#include "cli/output/render.h"
#include "lock/lock_file.h"
#include "locking/layering.h"
#include "locking/relax.h"
#include "plan/lock_entries.h"
#include "plan/planner.h"
#include "project/base_key.h"
#include "project/requirements_key.h"
#include "sync/importing.h"
#include "sync/nearest.h"
#include "sync/older_code.h"
#include "workspace/difference.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"
#include "workspace/site_hosts.h"

namespace envforge::cli {

namespace {

Json host_json(const plan::HostPlan& plan) {
  Json reasons = Json::object();
  for (const plan::Reason& reason : plan.reasons) reasons[reason.key] = reason.why;
  Json suggestions = Json::array();
  for (const plan::Suggestion& suggestion : plan.suggestions) {
    Json keys = Json::object();
    for (const auto& [key, value] : suggestion.keys) keys[key] = value;
    suggestions.push_back({{"manifest", keys},
                           {"packages", suggestion.packages},
                           {"driver", text_or_null(suggestion.driver.text())},
                           {"stack", check::to_json(suggestion.stack, plan.host.platform)}});
  }
  return {{"name", plan.host.name},
          {"stack", plan.choice ? check::to_json(plan.choice->stack, plan.host.platform) : Json()},
          {"findings", check::to_json(plan.findings)},
          {"reasons", reasons},
          {"suggestions", suggestions}};
}

std::string format_detail(const plan::HostPlan& plan, const std::string& names) {
  std::vector<Strings> rows;
  for (const plan::Reason& reason : plan.reasons) rows.push_back({reason.choice, reason.why});
  return fmt::format("{}: {}\n{}{}", names, plan.host.summary(),
                     plan.choice ? format_table(rows, "  ") : "  No stack fits.\n",
                     format_findings(plan.findings));
}

/// The plan without what an earlier host with the same stack has said. `said` gains the rest.
plan::HostPlan without_repeats(plan::HostPlan plan, std::set<Strings>& said) {
  const std::string stack = plan.choice ? plan.choice->stack.summary() : plan.host.summary();
  std::erase_if(plan.reasons, [&](const plan::Reason& reason) {
    return !said.insert({stack, reason.choice}).second;
  });
  // A warning is about its own host, so only notes are left out.
  std::erase_if(plan.findings, [&](const Finding& finding) {
    return finding.severity == Severity::info && !said.insert({stack, finding.message, finding.fix}).second;
  });
  return plan;
}

std::string format_lab(const plan::Plan& plan) {
  const std::vector<plan::Plan::Group> groups = plan.groups();
  std::map<std::string, Strings> alike;
  host::Hosts unfit;
  for (const plan::HostPlan& each : plan.hosts) {
    if (!each.choice) unfit.push_back(each.host);
    alike[each.host.summary()].push_back(each.host.label());
  }
  std::vector<Strings> rows{{"HOST", "HAS", "STACK"}};
  std::string details;
  std::set<Strings> said;
  for (const plan::HostPlan& each : plan.hosts) {
    const auto names = alike.extract(each.host.summary());
    if (!names) continue;
    const auto group = std::ranges::find_if(groups, [&](const auto& other) { return other.serves(each); });
    rows.push_back({join(names.mapped(), ", "), each.host.summary(),
                    each.choice
                        ? fmt::format("{}: {}", group - groups.begin() + 1, each.choice->stack.summary())
                        : "none fits"});
    if (const plan::HostPlan news = without_repeats(each, said);
        !news.reasons.empty() || !news.findings.empty())
      details += "\n" + format_detail(news, rows.back()[0]);
  }
  std::string text = format_table(rows) + fmt::format("{} for {}", counted(groups.size(), "stack"),
                                                      counted(plan.hosts.size() - unfit.size(), "host"));
  if (!unfit.empty())
    text += fmt::format("; nothing fits {}: {}", counted(unfit.size(), "host"), names_of(unfit));
  return text + "\n" + details;
}

/// A layer's stacks are those that its base has locked.
plan::Plan plan_of_layer(const plan::Matrix& matrix, const manifest::Manifest& layer, const fs::path& file,
                         const host::Hosts& hosts) {
  const manifest::Base& base = layer.base.value();
  if (!present(lock::lock_path_for(project::base_path_of(base, file))))
    return plan::make_plan(matrix, layer, hosts);
  const std::vector<lock::Entry> entries = project::entries_of_base(base, file);
  plan::Plan plan;
  for (const host::Host& host : hosts) {
    if (const lock::Entry* entry = plan::entry_among(entries, matrix, layer, host)) {
      plan.hosts.push_back({host,
                            entry->choice,
                            {{"base", entry->choice.stack.summary(), "the base " + base.name + " has it"}},
                            plan::check_fit(matrix, layer, entry->choice, host),
                            {}});
    } else {
      const Error error = base_does_not_fit(base, host).error;
      plan.hosts.push_back({host,
                            std::nullopt,
                            {},
                            {{Cause::version_conflict, Severity::error, error.what(), error.fix()}},
                            {}});
    }
  }
  return plan;
}

/// The plan was made from the relaxed manifest, so it takes those versions for the user's own.
void credit_relaxing(const Relaxations& changes, plan::Plan& plan) {
  for (plan::HostPlan& host : plan.hosts) {
    for (const Relaxation& change : changes) {
      const auto reason = std::ranges::find(host.reasons, change.subject, &plan::Reason::key);
      if (reason != host.reasons.end()) reason->why = "--relax chose it in place of " + change.from;
    }
  }
}

Exit show_plan(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const HostOptions options = with_site_hosts(workspace, read_host_options(arguments));
  const plan::Matrix& matrix = workspace.matrix();
  ManifestFile file = open_or_import(workspace, manifest_or_nearest(arguments.get("MANIFEST")), false);
  const host::Machine machine = options.describes_hosts() ? host::Machine() : workspace.machine();
  const std::vector<host::Host> chosen = choose_hosts(options, matrix, machine.host);
  require_stack_for_older_code(matrix, project::parse_with_requirements(file.bytes, file.path, matrix),
                               file.path, chosen);
  const Relaxations changes =
      arguments.has("--relax") ? relax_plan(matrix, file, chosen, terminal) : Relaxations();
  const manifest::Manifest wanted = project::parse_with_requirements(file.bytes, file.path, matrix);
  if (!wanted.remarks.empty())
    terminal.note("Not taken from the project's dependency files:\n  " + join(wanted.remarks, "\n  "));
  plan::Plan plan = wanted.base ? plan_of_layer(matrix, wanted, file.path, chosen)
                                : plan::make_plan(matrix, wanted, chosen);
  if (!wanted.base) plan::suggest_forward_compat(matrix, wanted, plan);
  credit_relaxing(changes, plan);
  // A broken driver does not change which stack fits, so here it is only a warning.
  for (Finding finding : machine.findings) {
    finding.severity = Severity::warning;
    plan.hosts[0].findings.push_back(std::move(finding));
  }
  if (arguments.has("--json")) {
    Json hosts = Json::array();
    for (const plan::HostPlan& each : plan.hosts) hosts.push_back(host_json(each));
    terminal.print(
        check::format_json({{"ok", plan.ok()}, {"hosts", hosts}, {"relaxed", relaxations_json(changes)}}));
  } else {
    terminal.print(plan.hosts.size() == 1 ? format_detail(plan.hosts[0], plan.hosts[0].host.label())
                                          : format_lab(plan));
  }
  return plan.ok() ? Exit::done : Exit::no_stack;
}

}  // namespace

Command plan_command() {
  return {"plan", "Say which stack fits, and why. It downloads and installs nothing",
          "envforge plan --driver 580 --gpu 'GTX 1080 Ti'",
          project_options() + host_options() + json_option(), show_plan};
}

}  // namespace envforge::cli
