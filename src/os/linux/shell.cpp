#include "os/shell.h"

#include <unistd.h>

#include <cerrno>

#include "os/files.h"
#include "os/system_error.h"

namespace envforge {
namespace {

/// Words that were added after a comment would be a part of it.
std::string_view without_last_comment(std::string_view line) {
  char quote = 0;
  std::size_t end = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && c == '#' && (i == 0 || trim(line.substr(i - 1, 1)).empty())) {
      i = std::min(line.find('\n', i), line.size());
      continue;
    }
    if (c == '\\' && quote != '\'') ++i;
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    }
    if (!trim({&c, 1}).empty() && c != ';') end = i + 1;
  }
  return line.substr(0, end);
}

}  // namespace

Strings shell_command(const std::string& line, const Strings& arguments, const Environ& /*env*/) {
  const bool places_them = contains(line, "$@") || contains(line, "${@");
  const std::string script =
      arguments.empty() || places_them ? line : std::string(without_last_comment(line)) + " \"$@\"";
  Strings command = is_file("/bin/bash") ? Strings{"/bin/bash", "--norc", "-eo", "pipefail", "-c"}
                                         : Strings{"/bin/sh", "-ec"};
  append(command, {script, "task"});
  append(command, arguments);
  return command;
}

void enter_folder(const fs::path& folder) {
  if (::chdir(folder.c_str()) != 0) throw system_failure("enter", folder.string(), errno);
}

}  // namespace envforge
