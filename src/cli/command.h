// Commands describe themselves as data, so that only main.cpp sees the argument parser.
#pragma once

#include "cli/exit.h"
#include "cli/output/terminal.h"
#include "workspace/workspace.h"

namespace envforge::cli {

struct Option {
  enum class Kind { flag, value, values, required, optional };
  std::string name;  ///< "--locked", or "NAME" for a positional argument
  Kind kind;
  std::string help;
  std::string placeholder{};
};

using Options = std::vector<Option>;

Options operator+(Options a, const Options& b);

class Arguments {
 public:
  explicit Arguments(std::map<std::string, Strings> given) : given_(std::move(given)) {}
  [[nodiscard]] bool has(const std::string& name) const { return given_.contains(name); }
  [[nodiscard]] Strings all(const std::string& name) const { return has(name) ? given_.at(name) : Strings(); }
  [[nodiscard]] std::string get(const std::string& name, const std::string& fallback = "") const {
    return has(name) ? given_.at(name).back() : fallback;
  }
  [[nodiscard]] unsigned number(const std::string& name, unsigned fallback) const;

 private:
  std::map<std::string, Strings> given_;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  Options options;
  Exit (*run)(const Arguments& arguments, Workspace& workspace, Terminal& terminal);
};

/// The arguments have the program that follows `--`, and its own arguments, under this name.
constexpr const char* trailing_command = "CMD";

/// Every command has this option.
constexpr const char* verbose_option = "-v,--verbose";

/// Replaces {framework} in a help text by the default framework, and {frameworks} by a list of them all.
std::string fill_in_frameworks(const std::string& help);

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
