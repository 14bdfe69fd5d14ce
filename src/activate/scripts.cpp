#include "activate/scripts.h"

#include <fmt/format.h>

#include "activate/shells.h"
#include "util/resources.h"

namespace envforge::activate {
namespace {

std::string tcl_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += made_of({&c, 1}, "_-./:=,") ? std::string(1, c)
                                           : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return escaped == text ? '"' + escaped + '"' : "[envforge_bytes \"" + escaped + "\"]";
}

std::string module_commands(const fs::path& root, const Launch& launch) {
  Strings lines;
  for (const Variable& variable : launch.variables) {
    // Everyone may read this file. The environment's Python sets such a variable itself.
    if (variable.is_private) continue;
    // Both systems hand a line break to the shell unquoted, where the rest would be a command.
    if (contains(variable.value, "\n")) {
      lines.push_back("envforge_skip " + variable.name);
      continue;
    }
    if (variable.mode != Variable::Mode::prepend) {
      const char* command = variable.mode == Variable::Mode::set
                                ? "put"
                                : (variable.mode == Variable::Mode::flag ? "flag" : "fallback");
      lines.push_back(fmt::format("envforge_{} {} {}", command, variable.name, tcl_text(variable.value)));
      continue;
    }
    Strings folders = words(variable.value, ":");
    std::ranges::reverse(folders);
    for (const std::string& folder : folders) {
      const bool inside = is_within(folder, root);
      lines.push_back(fmt::format("prepend-path {} [format %s%s {} {}]", variable.name,
                                  inside ? "$root" : "{}",
                                  tcl_text(folder.substr(inside ? root.string().size() : 0))));
    }
  }
  // Unloading must take the folder out, whichever machine has loaded the module.
  if (present(root / forward_compat_folder))
    lines.push_back(
        fmt::format("if {{![module-info mode load] || [lindex $answer 2] ne \"\"}} {{\n    prepend-path "
                    "LD_LIBRARY_PATH $root/{}\n}}",
                    forward_compat_folder));
  return join(lines, "\n");
}

}  // namespace

std::map<std::string, std::string> scripts_for_windows(const std::string& name) {
  // cmd.exe misreads a batch file that has Linux's line ends.
  const auto batch = [](const char* action, const char* up) {
    return replace_all(
        replace_all(replace_all(resource("templates/shells/activate.bat"), "@ACTION@", action), "@UP@", up),
        "\n", "\r\n");
  };
  const auto powershell = [&](const char* root) {
    return replace_all(replace_all(resource("templates/shells/activate.ps1"), "@NAME@", name), "@ROOT@",
                       root);
  };
  // People and editors look for a venv's scripts in Scripts.
  return {{"activate.bat", batch("cmd", "")},
          {"activate.ps1", powershell("$PSScriptRoot")},
          {"Scripts/activate.bat", batch("cmd", "..\\")},
          {"Scripts/deactivate.bat", batch("cmd-undo", "..\\")},
          {"Scripts/Activate.ps1", powershell("Split-Path $PSScriptRoot")}};
}

std::map<std::string, std::string> scripts_for(const fs::path& root, const Launch& launch) {
  if (on_windows) return scripts_for_windows(launch.name);
  // The path goes in last, so that nothing in it is taken for a placeholder. Names need no quoting.
  const auto filled = [&](const std::string& file, const std::string& quoted_root) {
    return replace_all(replace_all(resource("templates/shells/" + file), "@NAME@", launch.name), "@ROOT@",
                       quoted_root);
  };
  const std::string startup = std::string(records_folder) + "/shell/";
  return {{"activate", filled("activate.sh", quote_for(Shell::posix, root.string()))},
          {"activate.fish", filled("activate.fish", quote_for(Shell::fish, root.string()))},
          {"activate.csh", filled("activate.csh", quote_for(Shell::csh, root.string()))},
          {"activate.ps1", filled("activate.ps1", quote_for(Shell::powershell, root.string()))},
          {"modulefile", filled("modulefile.tcl", tcl_text(root.string())) + "if {$is_ours} {\n" +
                             module_commands(root, launch) + "\n}\n"},
          {startup + "bashrc", filled("bashrc.sh", shell_quote(root.string()))},
          {startup + ".zshenv", filled("zshenv.zsh", "")},
          {startup + ".zshrc", filled("zshrc.zsh", shell_quote(root.string()))}};
}

}  // namespace envforge::activate
