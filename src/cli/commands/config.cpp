#include "home/config.h"

#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/output/render.h"

namespace envforge::cli {
namespace {

Exit show_config(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  std::vector<Strings> rows;
  Json settings = Json::object();
  for (const std::string& name : setting_names()) {
    Setting setting = find_setting(env, name);
    if (name == "home") setting.value = Home(env).root();
    rows.push_back({name, setting.value.empty() ? "none" : redact(setting.value),
                    setting.origin.empty() ? "(default)" : "from " + setting.origin});
    settings[name] = {{"value", text_or_null(redact(setting.value))},
                      {"origin", text_or_null(setting.origin)}};
  }
  const std::vector<fs::path> paths = config_files(env);
  const Strings files(paths.begin(), paths.end());
  terminal.print(arguments.has("--json")
                     ? check::format_json({{"ok", true}, {"settings", settings}, {"files", files}})
                     : format_table(rows) + "Files, in order: " + join(files, ", ") + "\n");
  return Exit::done;
}

}  // namespace

Command config_command() {
  return {"config", "Show the settings, and where each comes from", "envforge config", json_option(),
          show_config};
}

}  // namespace envforge::cli
