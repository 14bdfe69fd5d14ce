#include <fmt/format.h>

#include "cli/options.h"
#include "commands/upkeep.h"

namespace envforge::cli {

namespace {

Exit list(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const EnvironmentList list = list_environments(workspace, arguments.has("--files"));
  std::vector<Strings> rows{
      {"NAME", "GENERATION", "GPU CHECK", "OWN", "SHARED", "MADE", "LAST USED", "STACK"}};
  Json environments = Json::array();
  Strings notices;
  for (const ListedEnvironment& each : list.environments) {
    Json& json = environments.emplace_back(Json{{"name", each.name}, {"path", each.path.string()}});
    if (each.error) {
      rows.push_back({each.name, "?", each.is_damaged ? "damaged" : "?", "?", "?", "?", "?", *each.error});
      json.update({{"error", *each.error}, {"damaged", each.is_damaged}});
      continue;
    }
    const std::string verdict(name_of(each.current.verdict));
    const Upkeep& upkeep = each.upkeep;
    rows.push_back({each.name, std::to_string(each.current.number), each.is_damaged ? "damaged" : verdict,
                    format_bytes(upkeep.size.own), format_bytes(upkeep.size.shared), day_of(upkeep.made),
                    upkeep.last_use ? day_of(*upkeep.last_use) : "-",
                    each.current.stack_summary +
                        (each.stacks.size() > 1
                             ? fmt::format(" (and {})", counted(each.stacks.size() - 1, "other stack"))
                             : "")});
    json.update({{"generation", each.current.number},
                 {"stack", check::to_json(each.current.stack, each.current.platform)},
                 {"check", verdict},
                 {"host_changed", each.drift_notice.has_value()}});
    json.update(upkeep_json(each.stacks, upkeep));
    if (each.drift_notice && !has(notices, *each.drift_notice)) notices.push_back(*each.drift_notice);
  }
  if (arguments.has("--json")) {
    terminal.print(check::format_json(
        {{"ok", true}, {"environments", environments}, {"files_checked", list.has_read_files}}));
  } else if (rows.size() == 1) {
    terminal.note(
        fmt::format("There are no environments in {}. Make one with `envforge create`.", list.home.string()));
  } else {
    terminal.print(format_table(rows));
    if (!list.has_read_files)
      terminal.note(
          "There are many files, so they were not checked for damage. `envforge list --files` checks them.");
  }
  for (const ListedEnvironment& each : list.environments) {
    if (each.is_damaged && !each.error)
      terminal.warn(fmt::format("{0} is damaged; run `envforge verify {0} --repair`", each.name));
  }
  if (notices.size() == 1) terminal.warn(notices[0]);
  if (notices.size() > 1)
    terminal.warn(fmt::format(
        "the driver or GPUs have changed since {} environments were made; run `envforge regenerate --all`",
        notices.size()));
  return Exit::done;
}

}  // namespace

Command list_command() {
  return {
      "list", "List the environments, with their sizes and their last use", "envforge list",
      Options{{"--files", Option::Kind::flag, "Look for damaged files even if there are many environments"}} +
          json_option(),
      list};
}

}  // namespace envforge::cli
