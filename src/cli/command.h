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
  /// If it is set, it may rewrite the words before they are parsed.
  Strings (*prepare)(const Options& options, Strings words, Workspace& workspace) = nullptr;
};

/// The arguments have the program that follows `--`, and its own arguments, under this name.
constexpr const char* trailing_command = "CMD";

/// Every command has this option.
constexpr const char* verbose_option = "-v,--verbose";

/// Replaces {framework} in a help text by the default framework, and {frameworks} by a list of them all.
std::string fill_in_frameworks(const std::string& help);

}  // namespace envforge::cli
