#include "activate/shells.h"

#include <fmt/format.h>

namespace envforge::activate {
namespace {

/// PowerShell takes curly quotes for quotes, and decodes a program's output as it sees fit.
std::string powershell_quote(std::string_view text) {
  if (text.empty() || made_of(text, " _-./:@+,=")) return fmt::format("'{}'", text);
  std::string escaped;
  for (const char c : text)
    escaped += made_of({&c, 1}, " _-./:") ? std::string(1, c)
                                          : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  return fmt::format("([uri]::UnescapeDataString('{}'))", escaped);
}

/// Even in single quotes, csh expands `!` and ends the command at a line break.
std::string csh_quote(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (contains("'\\!", {&c, 1})) {
      quoted += fmt::format("'\\{}'", c);
    } else {
      quoted += c == '\n' ? "\\\n" : std::string(1, c);
    }
  }
  return quoted + "'";
}

/// `value` is quoted already, or absent to take the variable away.
std::string assignment(Shell shell, const std::string& name, const std::optional<std::string>& value) {
  switch (shell) {
    case Shell::posix: return value ? fmt::format("export {}={}", name, *value) : "unset " + name;
    case Shell::fish: return value ? fmt::format("set -gx {} {}", name, *value) : "set -eg " + name;
    case Shell::csh: return value ? fmt::format("setenv {} {}", name, *value) : "unsetenv " + name;
    case Shell::powershell:
      return value ? fmt::format("$env:{} = {}", name, *value)
                   : fmt::format("Remove-Item Env:{} -ErrorAction Ignore", name);
  }
  return {};
}

}  // namespace

std::optional<Shell> parse_shell(std::string_view name) {
  if (name == "sh") return Shell::posix;
  if (name == "fish") return Shell::fish;
  if (name == "csh") return Shell::csh;
  return name == "pwsh" ? std::optional(Shell::powershell) : std::nullopt;
}

std::string quote_for(Shell shell, std::string_view text) {
  switch (shell) {
    case Shell::posix: return shell_quote(text);
    case Shell::fish: return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
    case Shell::csh: return csh_quote(text);
    case Shell::powershell: return powershell_quote(text);
  }
  return {};
}

std::string activation_for(Shell shell, const Environ& from, const Environ& to) {
  const auto quoted = [&](const Environ& env, const std::string& name) {
    return env.contains(name) ? std::optional(quote_for(shell, env.at(name))) : std::nullopt;
  };
  Environ both = from;
  both.insert(to.begin(), to.end());
  Strings script;
  Strings undo;
  for (const auto& entry : both) {
    const std::string& name = entry.first;
    std::optional<std::string> old = quoted(from, name);
    if (old == quoted(to, name)) continue;
    if (shell == Shell::csh && old) {
      // An alias is read a second time, so it may hold names alone.
      script.push_back(fmt::format("set _envforge_old_{} = {}", name, *old));
      old = fmt::format("\"$_envforge_old_{}:q\"", name);
    }
    script.push_back(assignment(shell, name, quoted(to, name)));
    undo.push_back(assignment(shell, name, old));
  }
  const std::string text = quote_for(shell, join(undo, "; "));
  switch (shell) {
    case Shell::posix: script.push_back("_envforge_undo=" + text); break;
    case Shell::fish: script.push_back("set -g _envforge_undo " + text); break;
    case Shell::csh: script.push_back("alias _envforge_undo " + (undo.empty() ? "true" : text)); break;
    case Shell::powershell: script.push_back("$global:_envforge_undo = " + text); break;
  }
  return join(script, "\n") + "\n";
}

}  // namespace envforge::activate
