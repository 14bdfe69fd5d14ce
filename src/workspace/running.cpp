#include "workspace/running.h"

#include <fmt/format.h>

#include "activate/bases.h"
#include "activate/launch.h"
#include "activate/shells.h"
#include "os/conventions.h"
#include "os/system_error.h"
#include "workspace/generations.h"

namespace envforge {

namespace {

Error cannot_run(const std::string& name, std::error_code code, const std::string& fix) {
  return {code == std::errc::no_such_file_or_directory ? ErrorKind::program_not_found
                                                       : ErrorKind::program_not_runnable,
          system_failure("run", name, code).what(), fix};
}

Environ variables_inside(Workspace& workspace, const HeldGeneration& held, bool cpu_only) {
  activate::require_native(held.chosen);
  const Generation& generation = held.generation;
  const activate::Launch launch = activate::launch_on(workspace.this_machine(), generation.root());
  activate::require_python(generation.root(), launch);
  activate::mark_used(generation.root());
  if (is_private_to_others(activate::private_launch_path(generation.root())))
    workspace.frontend().warn(
        fmt::format("some variables of {} are private to its owner, so they are not set", launch.name));
  Environ inside = activate::apply(launch, workspace.env());
  if (!cpu_only) return inside;
  for (const auto& [name, value] : workspace.matrix().libraries.cpu_only_variables()) inside[name] = value;
  return inside;
}

/// Whether the word is python, pip, or one of these with a version.
bool names_python(const std::string& word) {
  return has({"python", "pip"}, word.substr(0, word.find_last_not_of("0123456789.") + 1));
}

/// Start-up files often put another Python first, so the shell activates once more after them.
Strings startup_arguments(const std::string& shell, const Generation& generation, Environ& env) {
  const fs::path& root = generation.root();
  if (shell == "bash") return {"--rcfile", generation.records() / "shell/bashrc"};
  if (shell == "fish")
    return {"--init-command",
            "source " + quote_for(activate::Shell::fish, (root / "activate.fish").string())};
  // Windows may forbid scripts, and its shells have the variables already.
  if (on_windows) {
    env["PROMPT"] =
        fmt::format("({}) {}", env["ENVFORGE_NAME"], env.contains("PROMPT") ? env["PROMPT"] : "$P$G");
    if (!has({"pwsh.exe", "powershell.exe"}, lower(shell))) return {};
    return {"-NoLogo", "-NoExit", "-Command",
            "$_envforge_prompt = $function:prompt; function prompt { '(' + $env:ENVFORGE_NAME + ') ' + (& "
            "$_envforge_prompt) }"};
  }
  if (shell == "pwsh")
    return {"-NoLogo", "-NoExit", "-Command",
            "& " + quote_for(activate::Shell::powershell, (root / "activate.ps1").string())};
  if (shell == "zsh") {
    env["_ENVFORGE_ZDOTDIR"] = value_of(env, env.contains("ZDOTDIR") ? "ZDOTDIR" : "HOME");
    env["ZDOTDIR"] = generation.records() / "shell";
  }
  return {};
}

}  // namespace

fs::path require_program(const std::string& name, const Environ& env, const std::string& fix) {
  fs::path program = find_program(name, env);
  if (program.empty())
    throw cannot_run(name, std::make_error_code(std::errc::no_such_file_or_directory), fix);
  return program;
}

Inside::Inside(Workspace& workspace, const Environment& environment, bool cpu_only)
    : name_(environment.name()),
      held_(hold_current(workspace, environment)),
      variables_(variables_inside(workspace, held_, cpu_only)) {
  bases_ = activate::hold_bases(held_.generation.root());
  if (cpu_only || !activate::mark_warning_shown(held_.chosen, variables_)) held_.chosen.misfit.clear();
  warn_of_machine(workspace, name_, held_.chosen);
}

std::string Inside::advice() const {
  return fmt::format(
      "check its name and permissions; `envforge info {}` shows what is installed, and `envforge list` "
      "the other environments",
      name_);
}

fs::path Inside::program(const std::string& name) const {
  fs::path found = require_program(name, variables_, advice());
  if (names_python(name) && !held_.generation.site_packages().empty() &&
      !is_same_file(found.parent_path(), held_.generation.root() / scripts_folder))
    throw Error(
        ErrorKind::program_not_found,
        fmt::format("{} has no {}, and {} belongs to another Python", name_, name, found.string()),
        fmt::format("run `python` or `python -m pip`; if you mean that other program, give its full path. "
                    "`envforge verify {}` looks for damage",
                    name_));
  return found;
}

void Inside::become(const Strings& command, const Environ& variables) {
  const fs::path file = program(command.at(0));
  held_.in_use.keep_open_across_exec();
  for (File& base : bases_) base.keep_open_across_exec();
  throw cannot_run(command[0], exec(file, command, variables), advice());
}

void start_shell(Workspace& workspace, const std::string& name, const std::string& shell, bool cpu_only) {
  HeldGeneration held = hold_current(workspace, Environment(workspace.home(), name));
  Environ inside = variables_inside(workspace, held, cpu_only);
  std::string wanted = shell.empty() && !on_windows ? value_of(workspace.env(), "SHELL") : shell;
  if (wanted.empty()) wanted = on_windows ? value_of(workspace.env(), "COMSPEC") : "/bin/sh";
  const fs::path program = find_program(wanted, workspace.env());
  if (program.empty() || !present(program))
    throw bad_input("there is no shell " + wanted, "name one with --shell, or set SHELL");

  Strings argv = startup_arguments(program.filename(), held.generation, inside);
  argv.insert(argv.begin(), program);
  workspace.frontend().note(
      fmt::format("Starting {} in {}. `exit` leaves it.", program.filename().string(), name));
  held.in_use.keep_open_across_exec();
  std::vector<File> bases = activate::hold_bases(held.generation.root());
  for (File& base : bases) base.keep_open_across_exec();
  throw system_failure("start", program.string(), exec(program, argv, inside));
}

fs::path find_python(const std::string& given, const Environ& env) {
  fs::path python = find_program(given, env);
  if (!python.empty() && present(python_of_venv(python))) python = python_of_venv(python);
  if (python.empty() || !present(python))
    throw bad_input(fmt::format("there is no program {}", given), "give --python the path of an interpreter");
  return python;
}

}  // namespace envforge
