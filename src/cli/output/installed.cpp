#include "cli/output/installed.h"

#include <fmt/format.h>

#include "cli/output/render.h"
#include "workspace/hosts.h"

namespace envforge::cli {

namespace {

/// A package such as JupyterLab brings a hundred others. What is changed or taken out is shown before what is
/// added.
std::string format_first_differences(const Installed& installed) {
  constexpr std::size_t most = 12;
  std::vector<Difference> shown = installed.differences;
  if (shown.size() <= most + 3) return format_differences(shown);
  std::ranges::stable_sort(shown, {}, [](const Difference& each) { return each.from.empty(); });
  while (shown.size() > most && shown.back().from.empty()) shown.pop_back();
  const std::size_t rest = installed.differences.size() - shown.size();
  return format_differences(shown) +
         (rest == 0
              ? ""
              : fmt::format("+ {} more; `envforge packages {}` lists every package\n", rest, installed.name));
}

std::string format_served(const std::vector<Installed::Served>& stacks) {
  if (stacks.size() == 1 && !stacks[0].was_only_audited) return {};
  std::vector<Strings> rows{{"STACK", "HOSTS", "CHECK"}};
  for (const Installed::Served& each : stacks) {
    std::string verdict = "-";
    if (each.report)
      verdict = !each.report->ok()      ? "FAILED"
                : each.was_only_audited ? "only its files were checked; run `envforge check` there"
                : each.report->gpu == check::Verdict::passed
                    ? "passed"
                    : "passed with no GPU; run `envforge check` there";
    rows.push_back({fmt::format("{}: {}", rows.size(), lock::summary_on(each.stack, each.platform)),
                    names_of(each.hosts), verdict});
  }
  return format_table(rows);
}

Json served_json(const std::vector<Installed::Served>& stacks) {
  Json list = Json::array();
  for (const Installed::Served& each : stacks)
    list.push_back({{"stack", check::to_json(each.stack, each.platform)},
                    {"hosts", host_names_json(each.hosts)},
                    {"check", each.report ? to_json(*each.report) : Json()}});
  return list;
}

std::optional<check::Report> with_trial(const Installed& installed) {
  std::optional<check::Report> report = installed.report;
  if (installed.trial) (report ? *report : report.emplace()).add_trial(*installed.trial);
  return report;
}

std::string format_main_report(const Installed& installed) {
  if (!installed.report) return installed.trial ? format_findings(installed.trial->findings()) : "";
  return installed.was_only_audited ? format_findings(installed.report->findings())
                                    : format_report(with_trial(installed).value_or(check::Report()));
}

/// The warnings about the other stacks, which the one report that is shown in full does not have.
std::string format_other_warnings(const Installed& installed) {
  Findings all = installed.report ? installed.report->findings() : Findings();
  const std::ptrdiff_t shown = std::ssize(all);
  for (const Installed::Served& each : installed.stacks) {
    if (each.report) add_new(all, each.report->findings());
  }
  all.erase(all.begin(), all.begin() + shown);
  std::erase_if(all, [](const Finding& finding) { return finding.severity == Severity::info; });
  return format_findings(all);
}

}  // namespace

std::string format_installed(const Installed& installed, bool with_differences) {
  using Result = Installed::Result;
  const std::string& name = installed.name;
  const std::string report = (with_differences ? format_first_differences(installed) : "") +
                             format_main_report(installed) + format_other_warnings(installed) +
                             format_served(installed.stacks);
  if (installed.result == Result::rejected) {
    return report + fmt::format("{} was {}. To install it anyway, add --force.\n", name,
                                installed.existed ? "left as it was" : "not created");
  }
  if (installed.result == Result::pending) return report + name + " would be built; nothing was changed.\n";
  if (installed.lacks_imports())
    return report +
           fmt::format("{} is installed (generation {}), but the project's code cannot start in it.\n", name,
                       installed.generation);
  if (installed.result == Result::unchanged)
    return report +
           fmt::format("{} is up to date (generation {}): nothing changed.\n", name, installed.generation);
  const std::string state =
      installed.report ? (installed.failed_check() ? ", although its check failed" : "") : ", not checked";
  return report + fmt::format("{} is ready (generation {}{}).\n", name, installed.generation, state);
}

Json installed_json(const Installed& installed) {
  using Result = Installed::Result;
  const std::optional<check::Report> report = with_trial(installed);
  Json steps = Json::array();
  for (const auto& [step, reason] : installed.steps)
    steps.push_back(
        {{"name", step}, {"runs", reason.has_value()}, {"reason", reason ? Json(*reason) : Json()}});
  return {{"ok", installed.ok()},
          {"name", installed.name},
          {"path", installed.path.string()},
          {"changed", installed.result == Result::switched || installed.result == Result::pending},
          {"steps", steps},
          {"differences", differences_json(installed.differences)},
          {"generation", installed.generation == 0 ? Json() : Json(installed.generation)},
          {"stack", check::to_json(installed.stack, installed.platform)},
          {"stacks", served_json(installed.stacks)},
          {"check", report ? to_json(*report) : Json()}};
}

std::string activation_command(const fs::path& path) {
  // With no ending, cmd.exe takes activate.bat and PowerShell takes activate.ps1.
  const std::string script = typed_path((path / "activate").string());
  if (!on_windows) return "source " + script;
  return script.starts_with('"') ? script + "   (in PowerShell, put & before it)" : script;
}

}  // namespace envforge::cli
