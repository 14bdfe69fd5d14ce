#include "cli/inputs.h"

#include <fmt/format.h>

#include "host/host_file.h"

namespace envforge::cli {

using Kind = Option::Kind;

Options json_option() {
  return {{"--json", Kind::flag, "Print the result as JSON"}};
}
Options name_option() {
  return {{"NAME", Kind::required, "The environment"}};
}
Options manifest_option() {
  return {{"MANIFEST", Kind::value, "The manifest (default: envforge.yaml)"}};
}

Options host_options() {
  return {{"--host", Kind::values, "Plan for the machine in this host file; repeatable", "FILE"},
          {"--driver", Kind::value, "Plan for this driver", "VERSION"},
          {"--gpu", Kind::values, "Plan for this GPU, by name or compute capability; repeatable", "GPU"}};
}

Options mirror_options() {
  return {
      {"--mirror", Kind::value, "Fetch everything from here, and contact nothing else; or `none`", "URL|DIR"},
      {"--offline", Kind::flag, "Use only the store, the cache and a mirror folder"}};
}

Options source_options() {
  return mirror_options() + Options{{"--allow-build", Kind::flag,
                                     "Let the manifest run code: build steps, source packages, LD_PRELOAD"}};
}

Options check_options() {
  return {{"--require-gpu", Kind::flag, "Fail if no GPU could be tested"},
          {"--timeout", Kind::value, "The limit for each step of the check (default: 600)", "SECONDS"}};
}

Options install_options() {
  return check_options() +
         Options{{"-j,--jobs", Kind::value,
                  "How many build steps run side by side (default: one for each core)", "N"},
                 {"--no-check", Kind::flag, "Skip the check"},
                 {"--force", Kind::flag, "Switch to the new generation even if its check fails"},
                 {"--drop-extras", Kind::flag, "Leave out the packages that were installed by hand"}};
}

plan::Matrix load_matrix(const Environ& env) {
  plan::Matrix matrix = plan::builtin_matrix();
  Strings files = words(value_of(env, "ENVFORGE_MATRIX"), ":");
  const bool has_home =
      env.contains("ENVFORGE_HOME") || env.contains("XDG_DATA_HOME") || env.contains("HOME");
  if (has_home && present(Home(env).root() / "matrix.yaml"))
    files.insert(files.begin(), Home(env).root() / "matrix.yaml");
  for (const std::string& file : files) matrix.add(read_input(file, "matrix file"), file);
  return matrix;
}

fs::path python_option(const Arguments& arguments, const Environ& env) {
  if (!arguments.has("--python")) return {};
  fs::path python = find_program(arguments.get("--python"), env);
  if (!python.empty() && present(python / "bin/python")) python /= "bin/python";
  if (python.empty() || !present(python))
    throw bad_input(fmt::format("there is no program {}", arguments.get("--python")),
                    "give --python the path of an interpreter");
  return python;
}

fs::path manifest_path(const Arguments& arguments) {
  fs::path path = arguments.get("MANIFEST", "envforge.yaml");
  if (status_of(real_path(path)).kind == FileStatus::Kind::folder) path /= "envforge.yaml";
  if (!present(path))
    throw bad_input(fmt::format("there is no manifest {}", path.string()),
                    "give the path of one, or write one with `envforge init`");
  if (path.extension() == ".lock")
    throw bad_input(fmt::format("{} is named like a lock", path.string()), "give the manifest beside it");
  return path;
}

manifest::Manifest load_manifest(const fs::path& path, const plan::Matrix& matrix) {
  return manifest::parse_manifest(read_input(path, "manifest"), path, matrix.component_names());
}

host::Machine detect_machine(const Environ& env, const plan::Matrix& matrix) {
  host::Machine machine = host::detect(env);
  for (const std::string& model : machine.unread_models) {
    if (const auto gpu = matrix.gpus.find(model)) machine.host.gpus.push_back({model, gpu->capability});
  }
  return machine;
}

std::vector<host::Gpu> described_gpus(const Arguments& arguments, const plan::Matrix& matrix) {
  std::vector<host::Gpu> gpus;
  for (const std::string& list : arguments.all("--gpu")) {
    for (const std::string& text : words(list, ",")) {
      const auto gpu = matrix.gpus.find(text);
      if (!gpu) throw bad_input(fmt::format("unknown GPU `{}`", list), matrix.gpus.hint(text));
      gpus.push_back(*gpu);
    }
  }
  return gpus;
}

bool describes_hosts(const Arguments& arguments) {
  return arguments.has("--host") || arguments.has("--driver") || arguments.has("--gpu");
}

std::vector<host::Host> choose_hosts(const Arguments& arguments, const plan::Matrix& matrix,
                                     const host::Host& base) {
  std::vector<host::Host> hosts;
  for (const std::string& file : arguments.all("--host"))
    hosts.push_back(host::parse_host(read_input(file, "host file"), file, matrix.gpus));
  if (hosts.empty())
    hosts.push_back(arguments.has("--gpu") ? host::Host{.name = "described", .driver = {}, .gpus = {}}
                                           : base);
  const std::string driver = arguments.get("--driver");
  const auto version = Version::parse(
      lower(driver).starts_with('r') || lower(driver).starts_with('v') ? driver.substr(1) : driver);
  if (!driver.empty() && (!version || (*version)[0] < 100))
    throw bad_input(fmt::format("`{}` is not a driver version", driver),
                    "give the number that nvidia-smi calls Driver Version, as in 580.65.06 or 580");
  // Over host files, these ask "what if".
  for (host::Host& host : hosts) {
    if (version) host.driver = *version;
    if (arguments.has("--gpu")) host.gpus = described_gpus(arguments, matrix);
  }
  return hosts;
}

}  // namespace envforge::cli
