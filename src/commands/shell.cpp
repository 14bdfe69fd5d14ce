#include "cli/options.h"
#include "sync/nearest.h"
#include "workspace/running.h"

namespace envforge::cli {

namespace {

Exit start_shell(const Arguments& arguments, Workspace& workspace, Terminal& /*terminal*/) {
  start_shell(workspace, name_or_nearest(workspace, arguments.get("NAME")), arguments.get("--shell"),
              arguments.has("--cpu"));
}

}  // namespace

Command shell_command() {
  const Options own{{"--cpu", Option::Kind::flag, "Hide the GPUs"},
                    {"--shell", Option::Kind::value, "The shell to start (default: $SHELL)", "EXE"}};
  return {"shell", "Start a shell in an environment", "envforge shell vision", optional_name_option() + own,
          start_shell};
}

}  // namespace envforge::cli
