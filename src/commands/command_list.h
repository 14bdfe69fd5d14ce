#pragma once

#include "cli/command.h"

namespace envforge::cli {

struct CommandGroup {
  std::string title;
  std::vector<Command> commands;
};

/// Returns the commands as the help lists them: by task, in the order of the manual's guides.
std::vector<CommandGroup> command_groups();
std::vector<Command> all_commands();

Command init_command();
Command import_command();
Command mirror_command();
Command bundle_command();
Command report_command();
Command build_command();
Command export_command();
Command runbook_command();
Command shell_command();
Command kernel_command();
Command config_command();
Command completions_command();
Command man_command();
Command schema_command();
Command probe_command();
Command matrix_command();
Command plan_command();
Command lock_command();
Command create_command();
Command add_command();
Command drop_command();
Command update_command();
Command run_command();
Command task_command();
Command why_command();
Command tree_command();
Command outdated_command();
Command check_command();
Command audit_command();
Command doctor_command();
Command watch_command();
Command regenerate_command();
Command forecast_command();
Command packages_command();
Command rollback_command();
Command diff_command();
Command list_command();
Command info_command();
Command verify_command();
Command remove_command();
Command gc_command();

}  // namespace envforge::cli
