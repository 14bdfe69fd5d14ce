#include "commands/command_list.h"

namespace envforge::cli {

std::vector<CommandGroup> command_groups() {
  std::vector<CommandGroup> groups{
      {"Making an environment",
       {init_command(), import_command(), plan_command(), lock_command(), create_command(), build_command()}},
      {"Every day",
       {run_command(), task_command(), shell_command(), kernel_command(), add_command(), drop_command(),
        update_command(), outdated_command(), why_command(), tree_command(), list_command(), info_command(),
        packages_command(), remove_command(), gc_command()}},
      {"Around a driver update",
       {forecast_command(), regenerate_command(), rollback_command(), diff_command()}},
      {"When training fails",
       {doctor_command(), check_command(), watch_command(), audit_command(), verify_command()}},
      {"For a lab",
       {probe_command(), mirror_command(), bundle_command(), report_command(), runbook_command(),
        export_command()}},
      {"Looking things up",
       {matrix_command(), config_command(), completions_command(), man_command(), schema_command()}}};
  for (CommandGroup& group : groups) {
    for (Command& command : group.commands)
      command.options.push_back(
          {verbose_option, Option::Kind::flag,
           "Show the commands and output of micromamba and uv, and the time of each stage"});
  }
  return groups;
}

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const CommandGroup& group : command_groups())
    commands.insert(commands.end(), group.commands.begin(), group.commands.end());
  return commands;
}

}  // namespace envforge::cli
