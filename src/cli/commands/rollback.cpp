#include "commands/rollback.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "sync/nearest.h"

namespace envforge::cli {

namespace {

Exit rollback(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string name = name_or_nearest(workspace, arguments.get("NAME"));
  const RolledBack result = rollback(workspace, name, arguments.get("--to"));
  terminal.print(
      arguments.has("--json")
          ? check::format_json({{"ok", true},
                                {"name", name},
                                {"from", result.from},
                                {"generation", result.to},
                                {"differences", differences_json(result.differences)}})
          : fmt::format("{0} is now generation {1}: {2}\n`envforge rollback {0} --to {3}` undoes this.\n{4}",
                        name, result.to, result.stack_summary, result.from,
                        result.is_held ? "`envforge run` stays with it until the manifest or its lock "
                                         "changes, or you run `envforge create`.\n"
                                       : ""));
  return Exit::done;
}

}  // namespace

Command rollback_command() {
  return {"rollback", "Return an environment to its previous generation, with no download",
          "envforge rollback vision",
          optional_name_option() +
              Options{{"--to", Option::Kind::value, "Go to this generation, earlier or later", "N"}} +
              json_option(),
          rollback};
}

}  // namespace envforge::cli
