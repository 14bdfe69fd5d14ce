#include <fmt/format.h>

#include "activate/drift.h"
#include "cli/inputs.h"
#include "cli/output/render.h"
#include "prefix/environment.h"

namespace envforge::cli {
namespace {

Exit list(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const Home home(env);
  activate::DriftDetector drift(env);
  std::vector<Strings> rows{{"NAME", "GENERATION", "GPU CHECK", "STACK"}};
  Json environments = Json::array();
  Strings notices;
  for (const std::string& name : prefix::Environment::names(home)) {
    const prefix::Environment environment(home, name);
    Json& json = environments.emplace_back(Json{{"name", name}, {"path", environment.path().string()}});
    try {
      const prefix::Generation current = environment.require_current();
      const std::string verdict = check::stored_verdict(current.check_path());
      const std::string notice = drift.notice(current.root(), name);
      rows.push_back({name, std::to_string(current.number()), verdict, current.record().stack});
      if (arguments.has("--json"))
        json.update({{"generation", current.number()},
                     {"stack", stack_json(current.entry().choice.stack)},
                     {"check", verdict},
                     {"host_changed", !notice.empty()}});
      if (!notice.empty() && !has(notices, notice)) notices.push_back(notice);
    } catch (const Error& error) {
      // One unreadable environment must not hide the others.
      rows.push_back({name, "?", "?", error.what()});
      json["error"] = error.what();
    }
  }
  if (arguments.has("--json")) {
    terminal.print(check::format_json({{"ok", true}, {"environments", environments}}));
  } else if (rows.size() == 1) {
    terminal.note(fmt::format("There are no environments in {}. Make one with `envforge create`.",
                              home.root().string()));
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
