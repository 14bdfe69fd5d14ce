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

struct Configuration {
  std::vector<std::pair<std::string, Setting>> settings;
  std::vector<fs::path> files;
};

Configuration read_configuration(Workspace& workspace) {
  Configuration configuration{{}, config_files(workspace.env())};
  for (const std::string& name : setting_names()) {
    Setting setting = find_setting(workspace.env(), name);
    setting.value = name == "home" ? workspace.home().root().string() : redact(setting.value);
    configuration.settings.emplace_back(name, setting);
  }
  return configuration;
}

Exit show_config(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const Configuration configuration = read_configuration(workspace);
  if (const std::string wanted = arguments.get("SETTING"); !wanted.empty()) {
    const auto found =
        std::ranges::find(configuration.settings, wanted, [](const auto& each) { return each.first; });
    if (found == configuration.settings.end())
      throw bad_input("there is no setting `" + wanted + "`", suggest(wanted, setting_names()));
    if (!arguments.has("--json")) {
      terminal.print(found->second.value + "\n");
      return Exit::done;
    }
  }
  std::vector<Strings> rows;
  Json settings = Json::object();
  for (const auto& [name, setting] : configuration.settings) {
    rows.push_back({name, setting.value.empty() ? "none" : setting.value,
                    setting.origin.empty() ? "(default)" : "from " + setting.origin});
    settings[name] = {{"value", text_or_null(setting.value)}, {"origin", text_or_null(setting.origin)}};
  }
  const Strings files(configuration.files.begin(), configuration.files.end());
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
