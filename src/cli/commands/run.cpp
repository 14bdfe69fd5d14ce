#include <fmt/format.h>

#include "cli/options.h"
#include "pipeline/running.h"

namespace envforge::cli {

namespace {

Exit run_inside(const Arguments& arguments, pipeline::Workspace& workspace, Terminal& /*terminal*/) {
  const Strings command = arguments.all(trailing_command);
  if (command.empty())
    throw bad_input("there is no command to run",
                    fmt::format("write it after `--`, as in `envforge run {} -- python train.py`",
                                arguments.get("NAME")));
  pipeline::run_inside(workspace, arguments.get("NAME"), command, arguments.has("--cpu"));
}

}  // namespace

Command run_command() {
  const Options own{{"--cpu", Option::Kind::flag, "Hide the GPUs from the command"},
                    {trailing_command, Option::Kind::value, "The command and its arguments, after --"}};
  return {"run", "Run a command in an environment", "envforge run vision -- python train.py",
          name_option() + own, run_inside};
}

}  // namespace envforge::cli
