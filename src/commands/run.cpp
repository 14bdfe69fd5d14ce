#include <fmt/format.h>

#include "cli/options.h"
#include "commands/command_list.h"
#include "commands/launching.h"
#include "sync/nearest.h"
#include "workspace/running.h"

namespace envforge::cli {
namespace {

Exit run_inside(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const Launch launch = read_launch(arguments, workspace);
  if (launch.command.empty())
    throw bad_input("there is no command to run",
                    fmt::format("write it as in `envforge run {}python train.py`; to run a program that is "
                                "named like an environment, put `--` before it",
                                launch.name.empty() ? "" : launch.name + " "));
  const std::optional<Environment> environment = environment_for(launch, arguments, workspace, terminal);
  if (!environment) return Exit::check_failed;
  Inside inside(workspace, *environment, arguments.has("--cpu"));
  const std::string& word = launch.command[0];
  if (const auto path = find_program(word, inside.variables()).empty() ? nearest_manifest() : std::nullopt;
      path && std::ranges::count(tasks_of(workspace, *path), word, &manifest::NamedTask::name) > 0)
    throw Error(ErrorKind::program_not_found, word + " is a task, and not a program",
                fmt::format("run `envforge task {}`", word));
  inside.become(launch.command);
}

}  // namespace

Command run_command() {
  const Options command{
      {trailing_command, Option::Kind::value, "A command or a Python script, and its arguments"}};
  return {"run",
          "Run a command or a script in the project's environment",
          "envforge run train.py --epochs 3",
          optional_name_option() + command + launch_options(),
          run_inside,
          mark_command};
}

}  // namespace envforge::cli
