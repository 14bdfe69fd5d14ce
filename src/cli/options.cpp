#include "cli/options.h"

namespace envforge::cli {

Options json_option() {
  return {{"--json", Option::Kind::flag, "Print the result as JSON"}};
}
Options project_options() {
  return {{"MANIFEST", Option::Kind::value,
           "The manifest (default: envforge.yaml), or a project's folder or dependency file to import first"},
          {"--relax", Option::Kind::flag,
           "If the pinned versions cannot run on this GPU or be installed, change as few as possible"}};
}

Options manifest_option() {
  return {{"MANIFEST", Option::Kind::value, "The manifest (default: envforge.yaml)"}};
}

Options host_options() {
  return {
      {"--host", Option::Kind::values, "Plan for the machines in these host files, or in a folder of them",
       "FILE"},
      {"--driver", Option::Kind::value, "Plan for this driver", "VERSION"},
      {"--gpu", Option::Kind::values, "Plan for this GPU, by name or compute capability; repeatable", "GPU"},
      {"--os", Option::Kind::value, "Plan for this system", "linux|wsl2|windows"},
      {"--arch", Option::Kind::value, "Plan for this processor: " + Platform::processor_names(), "ARCH"}};
}

Options mirror_options() {
  return {{"--mirror", Option::Kind::value,
           "Download everything from this mirror and nowhere else. `none` turns a configured mirror off",
           "URL|DIR"},
          {"--offline", Option::Kind::flag,
           "Use no network: only what has been downloaded before, or a mirror that is a folder"}};
}

Options source_options() {
  return mirror_options() +
         Options{{"--allow-build", Option::Kind::flag,
                  "Agree to the manifest's build steps, source packages and variables, which can run code"}};
}

Options check_options() {
  return {{"--require-gpu", Option::Kind::flag, "Fail if no GPU could be tested"},
          {"--timeout", Option::Kind::value,
           "The time limit for each step of the check (default: 600, or 3600 if the driver must compile PTX)",
           "SECONDS"}};
}

Options install_options() {
  return check_options() +
         Options{{"-j,--jobs", Option::Kind::value,
                  "How many build steps run side by side (default: one for each core)", "N"},
                 {"--no-check", Option::Kind::flag, "Do not test the new environment"},
                 {"--force", Option::Kind::flag, "Switch to the new generation even if its check fails"},
                 {"--drop-extras", Option::Kind::flag,
                  "Leave out the packages, files and edits that were added by hand"}};
}

Options locked_option() {
  return {{"--locked", Option::Kind::flag,
           "Install exactly what the lock says, and fail if it is missing or out of date"}};
}

Options users_option() {
  return {{"--users", Option::Kind::values,
           "Keep the packages that these users need: give their home folders, or results of `check --json`",
           "PATH"}};
}

HostOptions read_host_options(const Arguments& arguments) {
  return {arguments.all("--host"), arguments.get("--driver"), arguments.all("--gpu"), arguments.get("--os"),
          arguments.get("--arch")};
}

SourceOptions read_source_options(const Arguments& arguments) {
  return {arguments.get("--mirror"), arguments.has("--offline"), arguments.has("--allow-build")};
}

check::Options read_check_options(const Arguments& arguments) {
  check::Options options;
  if (arguments.has("--timeout")) options.timeout = std::chrono::seconds(arguments.number("--timeout", 0));
  options.require_gpu = arguments.has("--require-gpu");
  return options;
}

InstallOptions read_install_options(const Arguments& arguments) {
  if (arguments.has("--no-check") && arguments.has("--require-gpu"))
    throw bad_input("--no-check and --require-gpu exclude each other", "drop one of them");
  InstallOptions options;
  if (arguments.has("--no-check")) options.check = InstallOptions::Check::never;
  options.checking = read_check_options(arguments);
  options.force = arguments.has("--force");
  options.dry_run = arguments.has("--dry-run");
  if (arguments.has("-j,--jobs")) options.jobs = std::max(1U, arguments.number("-j,--jobs", 0));
  options.drop_extras = arguments.has("--drop-extras");
  return options;
}

Options optional_name_option() {
  return {{"NAME", Option::Kind::value, "The environment (default: that of the nearest envforge.yaml)"}};
}

Options environment_options() {
  return {{"--name", Option::Kind::value, "Use this name, not the manifest's", "NAME"},
          {"--prefix", Option::Kind::value, "Keep the environment in this new or empty folder", "DIR"}};
}

SyncOptions read_create_options(const Arguments& arguments) {
  if (arguments.has("--relax") && arguments.has("--locked"))
    throw bad_input("--relax changes the manifest and its lock, which --locked forbids",
                    "give only one of them");
  return {.name = arguments.get("--name"),
          .prefix = arguments.get("--prefix"),
          .locked = arguments.has("--locked"),
          .relax = arguments.has("--relax"),
          .hosts = read_host_options(arguments),
          .sources = read_source_options(arguments),
          .install = read_install_options(arguments)};
}

}  // namespace envforge::cli
