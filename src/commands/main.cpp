#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include "cli/command.h"
#include "cli/foreign_words.h"
#include "cli/output/render.h"
#include "commands/command_list.h"
#include "os/console.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "workspace/hosts.h"

namespace envforge::cli {
namespace {

std::string overview() {
  std::string text =
      "envforge installs a stack (a framework, Python, CUDA and cuDNN) that fits this machine's driver and "
      "GPUs.\n"
      "The manifest, envforge.yaml, says what you want. The lock beside it records the exact files.\n"
      "\nUsage: envforge COMMAND [OPTIONS]\n";
  for (const CommandGroup& group : command_groups()) {
    std::vector<Strings> rows;
    for (const Command& command : group.commands)
      rows.push_back({fmt::format("{:<11}", command.name), command.summary});
    text += fmt::format("\n{}\n{}", group.title, format_table(rows, "  "));
  }
  return text +
         "\n`envforge COMMAND --help` has the options and an example. The man page explains the words.\n";
}

std::string format_help(const Command& command) {
  std::string usage = "envforge " + command.name + " [OPTIONS]";
  std::vector<Strings> rows;
  for (const Option& option : command.options) {
    if (!option.name.starts_with('-'))
      usage += option.kind == Option::Kind::required
                   ? " " + option.name
                   : fmt::format(
                         " [{}{}]", option.name,
                         option.kind == Option::Kind::values || option.name == trailing_command ? "..." : "");
    // A long list of choices would leave no room for the other options' help.
    const bool is_long = option.placeholder.size() > 12;
    rows.push_back({std::string(trim(option.name + " " + (is_long ? "WORD" : option.placeholder))),
                    fill_in_frameworks(option.help) +
                        (is_long ? ". One of " + join(split(option.placeholder, '|'), ", ") : "")});
  }
  rows.push_back({"-h,--help", "Show this help"});
  return fmt::format("{}\n\nUsage: {}\n\n{}\nExample:\n  {}\n", command.summary, usage,
                     format_table(rows, "  "), fill_in_frameworks(command.example));
}

/// Takes off the words of a trailing command: those after `--`, or from the second word that is no option.
Strings take_trailing(const Options& options, Strings& words) {
  auto start = words.begin();
  for (int positionals = 0; start != words.end() && *start != "--"; ++start) {
    const auto option =
        std::ranges::find_if(options, [&](const Option& each) { return has(split(each.name, ','), *start); });
    if (start->starts_with('-') && option != options.end() && option->kind != Option::Kind::flag &&
        start + 1 != words.end()) {
      ++start;
      continue;
    }
    if (!start->starts_with('-') && ++positionals == 2) break;
  }
  Strings trailing(start != words.end() && *start == "--" ? start + 1 : start, words.end());
  words.erase(start, words.end());
  return trailing;
}

/// A shell turns `--host hosts/*.yaml` into several words, and each gets its own option here. A manifest may
/// follow too, so the hosts end with the last word that is one by its contents.
Strings with_one_value_each(const Strings& given) {
  Strings words;
  for (auto word = given.begin(); word != given.end();) {
    const std::string& option = words.emplace_back(*word++);
    if ((option != "--host" && option != "--users") || word == given.end()) continue;
    auto end =
        std::find_if(word + 1, given.end(), [](const std::string& each) { return each.starts_with('-'); });
    while (option == "--host" && end > word + 1 && !looks_like_hosts(*(end - 1))) --end;
    const std::string name = option;
    for (words.push_back(*word++); word != end; ++word) append(words, {name, *word});
  }
  return words;
}

/// People leave the quotes out of `--gpu "RTX 3050 Ti"`. The words that end a model's name are no file's or
/// environment's.
Strings with_whole_gpu_names(const Strings& given) {
  Strings words;
  for (const std::string& word : given) {
    const bool follows_gpu = words.size() > 1 && words[words.size() - 2] == "--gpu";
    const bool is_of_name = RE2::FullMatch(
        word,
        R"((?i)[a-z]{0,2}[0-9]{2,4}[a-z]{0,3}|rtx|gtx|geforce|tesla|quadro|titan|ti|super|ada|laptop|gpu|pro|[vx]p?|nvl|pcie|sxm[0-9]?)");
    if (follows_gpu && is_of_name && !present(word) && !RE2::FullMatch(words.back(), "[0-9.]+")) {
      words.back() += " " + word;
    } else {
      words.push_back(word);
    }
  }
  return words;
}

/// Absent when help was asked for, and has been printed.
std::optional<Arguments> parse(const Command& command, Strings words, Terminal& terminal) {
  CLI::App app(command.summary, "envforge " + command.name);

  std::map<std::string, Strings> given;
  std::map<std::string, const CLI::Option*> declared;
  for (const Option& option : command.options) {
    CLI::Option* added = option.kind == Option::Kind::flag
                             ? app.add_flag(option.name, option.help)->disable_flag_override()
                             : app.add_option(option.name, option.help)->type_name(option.placeholder);
    if (option.kind == Option::Kind::values) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (option.kind == Option::Kind::values && !option.name.starts_with('-'))
      added->expected(0, -1)->allow_extra_args();
    if (option.kind == Option::Kind::required) added->required();
    if (option.kind == Option::Kind::optional) added->expected(0, 1);
    if (option.name == trailing_command) given[option.name] = take_trailing(command.options, words);
    declared.emplace(option.name, added);
  }
  const std::string pointer = pointer_for_options(command.name, words);
  words = with_one_value_each(words);
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    terminal.print(format_help(command));
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw bad_input(error.what(),
                    pointer.empty() ? fmt::format("see `envforge {} --help`", command.name) : pointer);
  }
  for (const auto& [name, option] : declared) {
    if (option->count() == 0) continue;
    if (option->count() > 1 && option->get_multi_option_policy() == CLI::MultiOptionPolicy::Throw)
      throw bad_input(name + " is given twice", "give it once");
    if (has(option->results(), "") && option->get_expected_min() > 0)
      throw bad_input(name + " is empty", "give it a value; is a shell variable unset?");
    given[name] = option->results();
  }
  return Arguments(std::move(given));
}

Exit dispatch(Strings words, Workspace& workspace, Terminal& terminal) {
  const std::vector<Command> commands = all_commands();
  if (words.size() > 1 && has(split(verbose_option, ','), words[0])) std::swap(words[0], words[1]);
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  if (words.empty()) {
    terminal.note(overview());
    return Exit::bad_input;
  }
  if (has({"help", "--help", "-h", "--version"}, words[0])) {
    terminal.print(words[0] == "--version" ? "envforge " ENVFORGE_VERSION "\n" : overview());
    return Exit::done;
  }
  const auto command = std::ranges::find(commands, words[0], &Command::name);
  if (command == commands.end()) {
    Strings names;
    for (const Command& each : commands) names.push_back(each.name);
    throw bad_input(fmt::format("unknown command `{}`", words[0]), pointer_for_command(words[0]).empty()
                                                                       ? suggest(words[0], names)
                                                                       : pointer_for_command(words[0]));
  }
  words.erase(words.begin());
  // A trailing command's words are not ours to join.
  if (std::ranges::count(command->options, trailing_command, &Option::name) == 0)
    words = with_whole_gpu_names(words);
  if (command->prepare != nullptr) words = command->prepare(command->options, words, workspace);
  const auto arguments = parse(*command, words, terminal);
  if (arguments && arguments->has(verbose_option)) terminal.show_details();
  if (!arguments) return Exit::done;
  if (arguments->has("--json")) terminal.keep_lines();
  const auto start = std::chrono::steady_clock::now();
  const Exit exit = command->run(*arguments, workspace, terminal);
  terminal.detail(
      fmt::format("The whole command: {:.3f} s",
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()));
  return exit;
}

Exit run_reporting(const Strings& words) {
  const Environ env = current_environ();
  Terminal terminal(env);
  Workspace workspace(env, terminal);
  const auto report = [&](const Error& error) {
    report_error(error, terminal);
    if (has({words.begin(), std::ranges::find(words, "--")}, "--json"))
      terminal.print_unwrapped(check::format_json(error_json(error)));
    return exit_for(error);
  };
  try {
    return dispatch(words, workspace, terminal);
  } catch (const Error& error) {
    return report(error);
  } catch (const Interrupted&) {
    terminal.note("Interrupted. No environment was left half changed.");
    return Exit::failed;
  } catch (const std::exception& error) {
    return report(failure(
        error.what(), "this may be a fault in envforge: please report it, with the command that you ran"));
  }
}

}  // namespace
}  // namespace envforge::cli

int main(int argc, char** argv) try {
  envforge::prepare_console();
  const envforge::Strings words = envforge::program_arguments(argc, argv);
  const envforge::cli::Exit exit = envforge::cli::run_reporting({words.begin() + 1, words.end()});
  // Now that all is cleaned up, a deferred signal ends us as the shell expects.
  envforge::allow_interrupts();
  return std::ferror(stdout) != 0 ? 1 : static_cast<int>(exit);
} catch (...) {
  return 1;
}
