#include <fmt/format.h>

#include "activate/drift.h"
#include "cli/holding.h"
#include "cli/inputs.h"

namespace envforge::cli {
namespace {

Exit run_inside(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const prefix::Environment environment(Home(env), arguments.get("NAME"));
  const Strings command = arguments.all(trailing_command);
  if (command.empty())
    throw bad_input(
        "there is no command to run",
        fmt::format("write it after `--`, as in `envforge run {} -- python train.py`", environment.name()));
  Held held = hold_current(environment);
  Environ inside = activate::apply(activate::read_launch(held.generation.root()), env);
  if (arguments.has("--cpu")) inside = activate::on_cpu(inside);
  if (const std::string notice =
          activate::DriftDetector(env).notice(held.generation.root(), environment.name());
      !notice.empty())
    terminal.warn(notice);

  // 127 and 126 are what a shell gives.
  const fs::path program = find_program(command[0], inside);
  held.hold.keep_open_across_exec();
  const int code = program.empty() ? ENOENT : exec(program, command, inside);
  terminal.error(system_failure("run", command[0], code).what(),
                 fmt::format("check its name and permissions; `envforge info {}` shows what is installed",
                             environment.name()));
  return static_cast<Exit>(code == ENOENT ? 127 : 126);
}

}  // namespace

Command run_command() {
  const Options own{{"--cpu", Option::Kind::flag, "Hide the GPUs from the command"},
                    {trailing_command, Option::Kind::value, "The command and its arguments, after --"}};
  return {"run", "Run a command in an environment", "envforge run vision -- python train.py",
          name_option() + own, run_inside};
}

}  // namespace envforge::cli
