#include "layout/wheel_scripts.h"

#include <fmt/format.h>

namespace envforge {

namespace {

/// A #! line cannot be long or have spaces. Then the shell starts the Python beside the script, in a line
/// that Python takes for a string.
std::string first_lines(const fs::path& python) {
  if (on_windows) return "#!python\n";
  if (python.string().size() < 120 && made_of(python.string(), "/._-+@"))
    return "#!" + python.string() + "\n";
  return "#!/bin/sh\n'''exec' \"$(dirname -- \"$(readlink -f -- \"$0\")\")/python\" \"$0\" \"$@\"\n' '''\n";
}

}  // namespace

StringMap entry_point_scripts(std::string_view entry_points, const fs::path& python,
                              const std::string& series) {
  StringMap scripts;
  bool is_in_scripts = false;
  for (const std::string& raw : words(entry_points, "\r\n")) {
    std::string_view line = trim(raw);
    if (line.starts_with('[')) is_in_scripts = line == "[console_scripts]" || line == "[gui_scripts]";
    if (!is_in_scripts || line.starts_with('#') || line.starts_with(';')) continue;
    // A line is `NAME = MODULE:FUNCTION`, and may end with extras in brackets.
    const std::string name(trim(take_until(line, '=')));
    const std::string_view module = trim(take_until(line, ':'));
    const std::string_view function = trim(take_until(line, '['));
    if (!is_contained_path(name) || contains(name, "/") || (on_windows && !fault_on_windows(name).empty()) ||
        module.empty() || function.empty())
      continue;
    const std::string script =
        fmt::format("{}import sys\n\nfrom {} import {}\n\nif __name__ == \"__main__\":\n    sys.exit({}())\n",
                    first_lines(python), module, function.substr(0, function.find('.')), function);
    // pip's own wheel names the Python that it was built with, or none.
    if (!name.starts_with("pip3.")) scripts[name] = script;
    if (name == "pip") scripts["pip" + series] = script;
  }
  return scripts;
}

std::string with_interpreter(std::string_view script, const fs::path& python) {
  take_until(script, '\n');
  return first_lines(python) + std::string(script);
}

}  // namespace envforge
