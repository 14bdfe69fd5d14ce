#include <fmt/format.h>

#include "activate/shells.h"
#include "cli/command.h"
#include "cli/holding.h"
#include "cli/inputs.h"
#include "util/error.h"

namespace envforge::cli {
namespace {

/// Start-up files often put another Python first, so the shell activates once more after them.
Strings startup_arguments(const std::string& shell, const prefix::Generation& generation, Environ& env) {
  const fs::path& root = generation.root();
  if (shell == "bash") return {"--rcfile", generation.records() / "shell/bashrc"};
  if (shell == "fish")
    return {"--init-command",
            "source " + quote_for(activate::Shell::fish, (root / "activate.fish").string())};
  if (shell == "pwsh")
    return {"-NoLogo", "-NoExit", "-Command",
            "& " + quote_for(activate::Shell::powershell, (root / "activate.ps1").string())};
  if (shell == "zsh") {
    env["_ENVFORGE_ZDOTDIR"] = value_of(env, env.contains("ZDOTDIR") ? "ZDOTDIR" : "HOME");
    env["ZDOTDIR"] = generation.records() / "shell";
  }
  return {};
}

Exit start_shell(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const prefix::Environment environment(Home(env), arguments.get("NAME"));
  Held held = hold_current(environment);
  Environ inside = activate::apply(activate::read_launch(held.generation.root()), env);
  if (arguments.has("--cpu")) inside = activate::on_cpu(inside);
  const std::string name =
      arguments.get("--shell", value_of(env, "SHELL").empty() ? "/bin/sh" : value_of(env, "SHELL"));
  const fs::path program = find_program(name, env);
  if (program.empty() || !present(program))
    throw bad_input("there is no shell " + name, "name one with --shell, or set SHELL");

  Strings argv = startup_arguments(program.filename(), held.generation, inside);
  argv.insert(argv.begin(), program);
  terminal.note(
      fmt::format("Starting {} in {}. `exit` leaves it.", program.filename().string(), environment.name()));
  held.hold.keep_open_across_exec();
  throw system_failure("start", program.string(), exec(program, argv, inside));
}

}  // namespace

Command shell_command() {
  const Options own{{"--cpu", Option::Kind::flag, "Hide the GPUs"},
                    {"--shell", Option::Kind::value, "The shell to start (default: $SHELL)", "EXE"}};
  return {"shell", "Start a shell in an environment", "envforge shell vision", name_option() + own,
          start_shell};
}

}  // namespace envforge::cli
