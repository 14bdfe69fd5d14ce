#include "os/shell.h"

#include <unistd.h>

#include <cerrno>

#include "os/files.h"
#include "os/system_error.h"

namespace envforge {
namespace {

/// The line with a `_` for each character in single quotes or after a backslash, and a space for each of a
/// comment.
std::string as_the_shell_sees_it(std::string line) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && c == '#' && (i == 0 || trim(line.substr(i - 1, 1)).empty())) {
      for (; i < line.size() && line[i] != '\n'; ++i) line[i] = ' ';
    } else if (c == quote) {
      quote = 0;
    } else if (quote == '\'') {
      line[i] = '_';
    } else if (c == '\\' && i + 1 < line.size()) {
      line[++i] = '_';
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    }
  }
  return line;
}

/// Adds "$@" after the last command, and before any comment, unless the line says where its arguments go.
std::string taking_arguments(const std::string& line) {
  const std::string seen = as_the_shell_sees_it(line);
  for (const char* use : {"$@", "$*", "$1", "${@", "${*", "${1"}) {
    if (contains(seen, use)) return line;
  }
  const Strings parts = words(seen, " \t\n;");
  if (parts.empty() || has({"done", "fi", "esac", "}", "&"}, parts.back()))
    throw bad_input("the task's command cannot take arguments at its end",
                    "write \"$@\" in it, where they belong");
  return line.substr(0, seen.find_last_not_of(" \t\n;") + 1) + " \"$@\"";
}

}  // namespace

Strings shell_command(const std::string& line, const Strings& arguments, const Environ& /*env*/) {
  Strings command = is_file("/bin/bash")
                        ? Strings{"/bin/bash", "--norc", "-O", "globstar", "-eo", "pipefail", "-c"}
                        : Strings{"/bin/sh", "-ec"};
  append(command, {arguments.empty() ? line : taking_arguments(line), "task"});
  append(command, arguments);
  return command;
}

void enter_folder(const fs::path& folder) {
  if (::chdir(folder.c_str()) != 0) throw system_failure("enter", folder.string(), errno);
}

}  // namespace envforge
