#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "pipeline/inventory.h"

namespace envforge::cli {

namespace {

Exit list(const Arguments& arguments, pipeline::Workspace& workspace, Terminal& terminal) {
  const pipeline::EnvironmentList list = pipeline::list_environments(workspace, arguments.has("--json"));
  std::vector<Strings> rows{{"NAME", "GENERATION", "GPU CHECK", "STACK"}};
  Json environments = Json::array();
  Strings notices;
  for (const pipeline::ListedEnvironment& each : list.environments) {
    Json& json = environments.emplace_back(Json{{"name", each.name}, {"path", each.path.string()}});
    if (each.error) {
      rows.push_back({each.name, "?", "?", *each.error});
      json["error"] = *each.error;
      continue;
    }
    const std::string verdict(name_of(each.current.verdict));
    rows.push_back({each.name, std::to_string(each.current.number), verdict, each.current.stack_summary});
    json.update({{"generation", each.current.number},
                 {"stack", check::to_json(each.current.stack, each.current.platform)},
                 {"check", verdict},
                 {"host_changed", each.drift_notice.has_value()}});
    if (each.drift_notice && !has(notices, *each.drift_notice)) notices.push_back(*each.drift_notice);
  }
  if (arguments.has("--json")) {
    terminal.print(check::format_json({{"ok", true}, {"environments", environments}}));
  } else if (rows.size() == 1) {
    terminal.note(
        fmt::format("There are no environments in {}. Make one with `envforge create`.", list.home.string()));
  } else {
    terminal.print(format_table(rows));
  }
  if (notices.size() == 1) terminal.warn(notices[0]);
  if (notices.size() > 1)
    terminal.warn(
        fmt::format("the driver or GPUs have changed under {} environments; run `envforge regenerate --all`",
                    notices.size()));
  return Exit::done;
}

}  // namespace

Command list_command() {
  return {"list", "List the environments", "envforge list", json_option(), list};
}

}  // namespace envforge::cli
