#include "workspace/hosts.h"

#include <fmt/format.h>

#include "host/host_file.h"

namespace envforge {

namespace {

std::vector<fs::path> host_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const std::string& name : names_in(folder)) {
    if (!name.starts_with('.') && has({".yaml", ".yml", ".json"}, lower(fs::path(name).extension().string())))
      files.push_back(folder / name);
  }
  return files;
}

bool has_key_of_host(const fs::path& file) {
  try {
    const yaml::Node root = yaml::parse(read_input(file, "host file"), file);
    return root.find("gpus") != nullptr || root.find("glibc") != nullptr || root.find("os") != nullptr;
  } catch (const Error&) {
    // Whatever the command takes it for, it will say what is wrong with it.
    return false;
  }
}

}  // namespace

bool looks_like_hosts(const fs::path& path) {
  if (!is_folder(path)) return is_file(path) && has_key_of_host(path);
  const std::vector<fs::path> files = may_list(path) ? host_files_in(path) : std::vector<fs::path>();
  return !files.empty() && std::ranges::all_of(files, has_key_of_host);
}

std::string names_of(const host::Hosts& hosts) {
  constexpr std::size_t most = 8;
  Strings names;
  for (std::size_t i = 0; i < std::min(hosts.size(), most); ++i) names.push_back(hosts[i].label());
  return join(names, ", ") + (hosts.size() > most ? fmt::format(" and {} more", hosts.size() - most) : "");
}

std::vector<host::Gpu> described_gpus(const HostOptions& options, const plan::Matrix& matrix) {
  std::vector<host::Gpu> gpus;
  for (const std::string& list : options.gpus) {
    for (const std::string& text : words(list, ",")) {
      const auto gpu = matrix.gpus.find(text);
      if (!gpu) throw bad_input(fmt::format("unknown GPU `{}`", list), matrix.gpus.hint(text));
      gpus.push_back(*gpu);
    }
  }
  return gpus;
}

std::vector<host::Host> choose_hosts(const HostOptions& options, const plan::Matrix& matrix,
                                     const host::Host& base) {
  return choose_hosts(options, matrix, host::Hosts{base});
}

host::Hosts choose_hosts(const HostOptions& options, const plan::Matrix& matrix, const host::Hosts& base) {
  host::Hosts hosts;
  for (const std::string& given : options.files) {
    const std::vector<fs::path> files =
        is_folder(given) ? host_files_in(given) : std::vector<fs::path>{given};
    if (files.empty())
      throw bad_input(fmt::format("the folder {} has no host file", given),
                      "run `envforge probe > NAME.yaml` on each machine, and put the files there");
    for (const fs::path& file : files)
      hosts.push_back(host::parse_host(read_input(file, "host file"), file, matrix.gpus));
  }
  if (!options.describes_hosts()) hosts = base;
  if (hosts.empty()) {
    // The flags do not say which glibc the host has. A lock asks for more than the default only if a wheel
    // does, and says so.
    hosts.push_back({.name = host::described_name, .driver = {}, .gpus = {}});
    hosts[0].platform = Platform::of_this_program();
    if (!on_windows) hosts[0].platform.glibc = std::max(hosts[0].platform.glibc, base.at(0).platform.glibc);
  }
  const std::string& driver = options.driver;
  const auto version = Version::parse(
      lower(driver).starts_with('r') || lower(driver).starts_with('v') ? driver.substr(1) : driver);
  if (!driver.empty() && (!version || (*version)[0] < 100 || (*version)[0] >= 2000))
    throw bad_input(fmt::format("`{}` is not a driver version", driver),
                    "give the number that nvidia-smi calls Driver Version, as in 580.65.06 or 580");
  const std::optional<Platform::Processor> processor = Platform::parse_processor(options.arch);
  if (!options.arch.empty() && !processor)
    throw bad_input(fmt::format("unknown processor `{}`", options.arch),
                    "give " + Platform::processor_names());
  // Given beside host files, these ask what would happen with another driver, GPU or platform.
  for (host::Host& host : hosts) {
    if (!options.os.empty() && !host::set_system(host, options.os))
      throw bad_input(fmt::format("unknown system `{}`", options.os),
                      std::string("give ") + host::system_names);
    if (version) host.driver = *version;
    if (!options.gpus.empty()) host.gpus = described_gpus(options, matrix);
    if (!options.gpus.empty() && matrix.gpus.implies_arm(host)) host.platform.processor = Platform::arm;
    if (processor) host.platform.processor = *processor;
    if (host.platform.is_windows() && host.platform != Platform::windows())
      throw bad_input(host::no_windows_on_arm, "give --os linux");
  }
  return hosts;
}

}  // namespace envforge
