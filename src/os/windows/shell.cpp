#include "os/shell.h"

#include <fmt/format.h>

#include "os/conventions.h"
#include "os/windows/spawn.h"
#include "os/windows/win32.h"

namespace envforge {
namespace {

/// The words of a line that is only a program with its arguments. For any other line there are none.
Strings plain_words(const std::string& line) {
  Strings found;
  char quote = 0;
  bool is_in_word = false;
  for (const char c : line) {
    if (c == '%' || c == '\n' || (quote == 0 && contains("&|<>^", {&c, 1}))) return {};
    const bool is_gap = quote == 0 && (c == ' ' || c == '\t');
    if (!std::exchange(is_in_word, !is_gap) && !is_gap) found.emplace_back();
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (!is_gap) {
      found.back() += c;
    }
  }
  return quote == 0 ? found : Strings();
}

/// No quoting keeps cmd.exe from acting on the characters that are refused here.
std::string quoted_for_cmd(const std::string& argument) {
  if (argument.find_first_of("%\"\r\n") != std::string::npos)
    throw bad_input(
        fmt::format("`{}` cannot pass through cmd.exe as it is", printable(argument)),
        "leave out percent signs, double quotes and line breaks; or let the task be one program with its "
        "arguments, and put the rest under `needs`");
  const std::size_t backslashes = argument.size() - (argument.find_last_not_of('\\') + 1);
  return '"' + argument + std::string(backslashes, '\\') + '"';
}

}  // namespace

Strings shell_command(const std::string& line, const Strings& arguments, const Environ& env) {
  if (Strings plain = plain_words(line); !plain.empty() && is_file(find_program(plain[0], env))) {
    append(plain, arguments);
    return plain;
  }
  std::string whole = join(words(line, "\r\n"), " && ");
  for (const std::string& argument : arguments) whole += " " + quoted_for_cmd(argument);
  return {value_of(env, "SYSTEMROOT") + "/System32/cmd.exe", win32::options_of_cmd, whole};
}

void enter_folder(const fs::path& folder) {
  if (::SetCurrentDirectoryW(win32::wide(native_text(folder)).c_str()) == 0)
    throw win32::last_failure("enter", folder.string());
}

}  // namespace envforge
