#include "cli/command.h"

namespace envforge::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands{
      init_command(),   import_command(), probe_command(),    matrix_command(),     plan_command(),
      lock_command(),   create_command(), add_command(),      drop_command(),       update_command(),
      run_command(),    shell_command(),  kernel_command(),   check_command(),      audit_command(),
      doctor_command(), watch_command(),  forecast_command(), regenerate_command(), rollback_command(),
      diff_command(),   list_command(),   info_command(),     packages_command(),   verify_command(),
      remove_command(), gc_command(),     build_command(),    mirror_command(),     bundle_command(),
      report_command(), export_command(), runbook_command(),  config_command(),     completions_command(),
      man_command(),    schema_command()};
  for (Command& command : commands)
    command.options.push_back(
        {verbose_option, Option::Kind::flag,
         "Show the commands and output of micromamba and uv, and the time of each stage"});
  return commands;
}

}  // namespace envforge::cli
