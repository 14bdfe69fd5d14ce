#include "home/config.h"

#include <fmt/format.h>

#include "activate/drift.h"
#include "activate/launch.h"
#include "check/report.h"
#include "check/report_json.h"
#include "cleanup/sizes.h"
#include "cli/options.h"
#include "cli/output/render.h"
#include "generation/edits.h"
#include "install/user_files.h"
#include "manifest/secrets.h"
#include "os/conventions.h"
#include "plan/serving.h"
#include "workspace/damage.h"
#include "workspace/difference.h"
#include "workspace/generations.h"
#include "workspace/served_hosts.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

Exit show_config(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string wanted = arguments.get("SETTING");
  if (!wanted.empty() && !has(setting_names(), wanted))
    throw bad_input("there is no setting `" + wanted + "`", suggest(wanted, setting_names()));
  std::vector<Strings> rows;
  Json settings = Json::object();
  for (const std::string& name : setting_names()) {
    Setting setting = find_setting(workspace.env(), name);
    setting.value = name == "home" ? workspace.home().root().string() : redact(setting.value);
    if (name == "keep_generations" && setting.value.empty())
      setting.value = std::to_string(generations_to_keep(workspace.env()).value());
    if (name == wanted && !arguments.has("--json")) {
      terminal.print_unwrapped(setting.value + "\n");
      return Exit::done;
    }
    rows.push_back({name, setting.value.empty() ? "none" : setting.value,
                    setting.origin.empty() ? "(default)" : "from " + setting.origin});
    settings[name] = {{"value", text_or_null(setting.value)}, {"origin", text_or_null(setting.origin)}};
  }
  const std::vector<fs::path> paths = config_files(workspace.env());
  const Strings files(paths.begin(), paths.end());
  terminal.print(arguments.has("--json")
                     ? check::format_json({{"ok", true}, {"settings", settings}, {"files", files}})
                     : format_table(rows) + "Files, in order: " + join(files, ", ") + "\n");
  return Exit::done;
}

}  // namespace

Command config_command() {
  return {"config", "Show the settings, and where each comes from", "envforge config home",
          Options{{"SETTING", Option::Kind::value, "Print only the value of this setting"}} + json_option(),
          show_config};
}

}  // namespace envforge::cli
