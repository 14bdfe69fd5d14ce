#include "model/package_commands.h"

namespace envforge {
namespace {

std::string command_line(std::string start, const Strings& arguments) {
  for (const std::string& argument : arguments)
    start +=
        " " + (on_windows && !made_of(argument, "_-./:=") ? '"' + argument + '"' : shell_quote(argument));
  return start;
}

std::string pip_command(const PackageCommands& commands, const std::string& verb, const Strings& arguments) {
  const std::string python =
      typed_path(commands.prefix + (on_windows ? "/Scripts/python.exe" : "/bin/python"));
  std::string pip = commands.has_pip ? python + " -m pip" : "pip --python " + python;
  if (commands.installer == Installer::uv && on_windows)
    return command_line("uv pip " + verb + " --python " + python, arguments);
  if (commands.installer == Installer::uv) pip = "VIRTUAL_ENV=" + shell_quote(commands.prefix) + " uv pip";
  return command_line((commands.prefix.empty() ? "pip" : pip) + " " + verb, arguments);
}

std::string edit_command(const PackageCommands& commands, const std::string& verb, Strings arguments) {
  if (!commands.manifest.empty()) append(arguments, {"--manifest", commands.manifest});
  if (!commands.name.empty()) append(arguments, {"--name", commands.name});
  return command_line("envforge " + verb, arguments);
}

}  // namespace

std::string PackageCommands::install(const Strings& requirements) const {
  return installer == Installer::envforge ? edit_command(*this, "add", requirements)
                                          : pip_command(*this, "install", requirements);
}

std::string PackageCommands::upgrade(const Strings& packages) const {
  return installer == Installer::envforge ? edit_command(*this, "update", packages)
                                          : pip_command(*this, "install --upgrade", packages);
}

std::string PackageCommands::uninstall(const Strings& packages) const {
  if (installer == Installer::envforge) return edit_command(*this, "drop", packages);
  return pip_command(*this, installer == Installer::uv ? "uninstall" : "uninstall -y", packages);
}

std::string PackageCommands::replace(const Strings& packages, const std::string& requirement) const {
  return uninstall(packages) + " && " + install({requirement});
}

std::string PackageCommands::reinstall(const std::string& requirement) const {
  if (installer == Installer::envforge)
    return "envforge verify " + (name.empty() ? "NAME" : name) + " --repair";
  return pip_command(*this, "install --force-reinstall --no-deps", {requirement});
}

std::string PackageCommands::rebuild(const std::string& package) const {
  // envforge compiles a locked extension against the stack by itself.
  if (installer == Installer::envforge) return install({package});
  return pip_command(*this, "install --force-reinstall --no-deps --no-cache-dir --no-build-isolation",
                     {"--no-binary", package, package});
}

std::string PackageCommands::conda_install(const Strings& arguments) const {
  if (installer == Installer::envforge) return edit_command(*this, "add --conda", arguments);
  const bool has_prefix = installer == Installer::conda && !prefix.empty();
  return command_line("conda install", arguments) + (has_prefix ? " --prefix " + shell_quote(prefix) : "");
}

}  // namespace envforge
