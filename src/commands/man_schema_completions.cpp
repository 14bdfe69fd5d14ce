// The commands that describe envforge itself, from the same data as --help.
#include <fmt/format.h>

#include "cleanup/ad_hoc.h"
#include "cli/command.h"
#include "commands/command_list.h"
#include "generation/environment.h"
#include "sync/nearest.h"
#include "util/resources.h"

namespace envforge::cli {
namespace {

std::string roff(const std::string& text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

/// The rows of the glossary's tables, so that the man page and the manual cannot disagree.
std::string glossary_entries() {
  std::string entries;
  for (const std::string& line : split(resource("docs/glossary.md"), '\n')) {
    if (!line.starts_with("| **")) continue;
    const Strings cells = split(replace_all(replace_all(line, "**", ""), "`", ""), '|');
    entries += fmt::format(".TP\n.B {}\n{}\n", roff(std::string(trim(cells.at(1)))),
                           roff(std::string(trim(cells.at(2)))));
  }
  return entries;
}

Exit print_man(const Arguments& /*arguments*/, Workspace& /*workspace*/, Terminal& terminal) {
  std::string commands;
  for (const Command& command : all_commands()) {
    commands += fmt::format(".SS {}\n{}.\n", command.name, roff(command.summary));
    for (const Option& option : command.options)
      commands +=
          fmt::format(".TP\n.B {}\n{}\n", roff(std::string(trim(option.name + " " + option.placeholder))),
                      roff(fill_in_frameworks(option.help)));
    commands += fmt::format(".PP\nExample:\n.B {}\n", roff(fill_in_frameworks(command.example)));
  }
  const std::string page = replace_all(resource("templates/envforge.1.in"), "@VERSION@", ENVFORGE_VERSION);
  terminal.print_unwrapped(
      replace_all(replace_all(page, "@COMMANDS@\n", commands), "@GLOSSARY@\n", glossary_entries()));
  return Exit::done;
}

Exit print_schema(const Arguments& /*arguments*/, Workspace& /*workspace*/, Terminal& terminal) {
  terminal.print_unwrapped(std::string(resource("templates/manifest.schema.json")));
  return Exit::done;
}

/// What may follow `typed`, the words between "envforge" and the one being written. None means files.
Strings completions_after(const Strings& typed, const std::string& start, Workspace& workspace) {
  const std::vector<Command> commands = all_commands();
  Strings found;
  if (typed.empty() || typed == Strings{"help"}) {
    for (const Command& command : commands) found.push_back(command.name);
    return found;
  }
  const auto command = std::ranges::find(commands, typed[0], &Command::name);
  if (command == commands.end() || has(typed, "--")) return {};
  const auto before = std::ranges::find(command->options, typed.back(), &Option::name);
  if (before != command->options.end() && before->kind != Option::Kind::flag) {
    const bool choices =
        contains(before->placeholder, "|") && lower(before->placeholder) == before->placeholder;
    return choices ? split(before->placeholder, '|') : Strings();
  }
  for (const Option& option : command->options) {
    if (start.starts_with('-') && option.name.starts_with('-'))
      found.push_back(split(option.name, ',').back());
    // A package comes first there, and no list of packages is at hand.
    if (!start.starts_with('-') && option.name == "PKG" && typed.size() == 1) return {};
    if (!start.starts_with('-') && option.name == "TASK" &&
        (typed.size() == 1 || typed.back().starts_with('-'))) {
      const std::optional<fs::path> path = nearest_manifest();
      for (const manifest::NamedTask& task : path ? tasks_of(workspace, *path) : manifest::Tasks())
        found.push_back(task.name);
    }
    if (!start.starts_with('-') && has({"NAME", "A"}, option.name)) return listed_names(workspace.home());
  }
  return found;
}

Exit print_completions(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string shell = arguments.get("SHELL");
  if (!has({"bash", "zsh", "fish"}, shell))
    throw bad_input("there are no completions for " + shell, "write bash, zsh or fish");
  Strings typed = arguments.all(trailing_command);
  if (typed.empty()) {
    terminal.print_unwrapped(std::string(resource("templates/completions/envforge." + shell)));
    return Exit::done;
  }
  const std::string start = typed.back();
  typed.pop_back();
  for (const std::string& word : completions_after(typed, start, workspace)) {
    if (word.starts_with(start)) terminal.print_unwrapped(word + "\n");
  }
  return Exit::done;
}

}  // namespace

Command man_command() {
  return {"man", "Print the manual page", "envforge man | man -l -", {}, print_man};
}

Command schema_command() {
  return {"schema",
          "Print the JSON Schema of manifests, for an editor",
          "envforge schema > envforge.schema.json",
          {},
          print_schema};
}

Command completions_command() {
  const Options own{
      {"SHELL", Option::Kind::required, "bash, zsh or fish"},
      {trailing_command, Option::Kind::value, "After --, the words to complete; the scripts use this"}};
  return {"completions", "Print a shell's completion script", "source <(envforge completions bash)", own,
          print_completions};
}

}  // namespace envforge::cli
