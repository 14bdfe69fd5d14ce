#include "commands/regenerate.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/installed.h"
#include "cli/output/render.h"

namespace envforge::cli {

namespace {

std::string format_regenerated(const Regenerated& result) {
  if (result.replans.empty()) return {};
  const Replan& plan = result.replans[0];
  std::string text;
  Strings shown;
  for (const Replan& each : result.replans) {
    const std::string line =
        fmt::format("{}: {} {} {}\n", result.name, each.before.stack.summary(),
                    each.broken.empty() ? "still fits" : "does not fit", each.host.summary());
    if (has(shown, line)) continue;
    shown.push_back(line);
    text += line + format_findings(each.broken) + format_findings(each.findings);
    if (!each.keeps_stack())
      text += format_differences(
          &each == &plan ? result.differences
                         : differences(snapshot_of(each.before.stack), snapshot_of(each.after.stack)));
  }
  if (result.error) return text;
  if (!result.installed)
    return text + (plan.keeps_stack() ? "It would be kept, and checked again.\n"
                                      : "It would be rebuilt with these changes.\n");
  text += format_installed(*result.installed, false);
  if (!plan.keeps_stack() && result.installed->result == Installed::Result::switched)
    text += fmt::format("`envforge rollback {}` undoes this.\n", result.name);
  return text;
}

std::string summary_of(const Regenerated& result) {
  const bool keeps = result.replans[0].keeps_stack();
  if (!result.installed)
    return keeps ? "would be kept" : "would become " + result.replans[0].after.stack.summary();
  if (!result.installed->ok()) return "FAILED its check";
  return keeps ? "kept" : "now " + result.installed->stack.summary();
}

Json regenerated_json(const Regenerated& result) {
  const Replan& plan = result.replans[0];
  Findings findings = plan.broken;
  add_new(findings, plan.findings);
  Json json{{"name", result.name},
            {"ok", true},
            {"fits", plan.broken.empty()},
            {"changed", false},
            {"previous_stack", check::to_json(plan.before.stack, plan.host.platform)},
            {"stack", check::to_json(plan.after.stack, plan.host.platform)},
            {"findings", check::to_json(findings)}};
  if (result.installed) json.update(installed_json(*result.installed));
  json["differences"] = differences_json(result.differences);
  return json;
}

Exit regenerate(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const bool all = arguments.has("--all");
  if (all == arguments.has("NAME"))
    throw bad_input("say what to regenerate", "give one environment's name, or --all");
  const RegenerateOptions options{arguments.get("NAME"),          arguments.has("--if-changed"),
                                  arguments.has("--upgrade"),     read_host_options(arguments),
                                  read_source_options(arguments), read_install_options(arguments)};
  const auto show = [&](const std::string& text) {
    if (!arguments.has("--json")) terminal.print(text);
  };

  Exit worst = Exit::done;
  Json results = Json::array();
  std::vector<Strings> summaries;
  for (const Regenerated& result : regenerate(workspace, options)) {
    if (result.replans.empty() && !result.error) {
      summaries.push_back({result.name, "its driver and GPUs have not changed"});
      continue;
    }
    show(format_regenerated(result));
    try {
      if (result.error) std::rethrow_exception(result.error);
      worst = std::max(worst, exit_for_check(!result.installed || result.installed->ok()));
      results.push_back(regenerated_json(result));
      summaries.push_back({result.name, summary_of(result)});
    } catch (const Error& error) {
      if (!all) throw;
      terminal.note(result.name + ":");
      report_error(error, terminal);
      worst = std::max(worst, exit_for(error));
      results.emplace_back(Json{{"name", result.name}}).update(error_json(error));
      summaries.push_back({result.name, "FAILED: " + split(error.what(), '\n')[0]});
    }
    if (all) show("\n");
  }
  if (all || results.empty())
    show(summaries.empty() ? "There are no environments.\n" : format_table(summaries));
  if (arguments.has("--json"))
    terminal.print(check::format_json({{"ok", worst == Exit::done}, {"environments", results}}));
  return worst;
}

}  // namespace

Command regenerate_command() {
  const Options own{
      {"NAME", Option::Kind::value, "The environment"},
      {"--all", Option::Kind::flag, "Every environment"},
      {"--dry-run", Option::Kind::flag, "Say what would happen, and change nothing"},
      {"--if-changed", Option::Kind::flag, "Skip environments whose driver and GPUs are as they were"},
      {"--upgrade", Option::Kind::flag, "Take the best stack that the driver now allows"}};
  return {"regenerate",
          "After a driver update: keep the stack if it fits, or else change as little as possible",
          "envforge regenerate --all --dry-run --driver 590",
          own + host_options() + source_options() + install_options() + json_option(), regenerate};
}

}  // namespace envforge::cli
