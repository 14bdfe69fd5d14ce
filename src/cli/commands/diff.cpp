#include "commands/diff.h"

#include "cli/options.h"
#include "cli/output/render.h"

namespace envforge::cli {

namespace {

Exit diff(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const auto changes = diff(workspace, arguments.get("A"), arguments.get("B"));
  if (arguments.has("--json")) {
    terminal.print(check::format_json(
        {{"ok", true}, {"same", changes.empty()}, {"differences", differences_json(changes)}}));
  } else {
    terminal.print(changes.empty() ? "No differences.\n" : format_differences(changes));
  }
  return Exit::done;
}

}  // namespace

Command diff_command() {
  const Options own{{"A", Option::Kind::required, "An environment, NAME@GENERATION, or a lock file"},
                    {"B", Option::Kind::value, "Another; without it, A's own lock is compared with A"}};
  return {"diff", "Compare environments, generations or locks", "envforge diff vision@1 vision",
          own + json_option(), diff};
}

}  // namespace envforge::cli
