#include "doctor/forum_report.h"

#include <fmt/format.h>

#include "doctor/anonymise.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "os/system.h"
#include "util/error.h"
#include "util/markup.h"

namespace envforge::doctor {

void write_forum_report(const fs::path& file, const ReportTexts& texts, const host::Machine& machine,
                        const Libraries& libraries, const Environ& env) {
  const std::string heading = "# envforge doctor\n";
  if (present(file) && !try_read_file(file).value_or("").starts_with(heading))
    throw bad_input(file.string() + " exists, and is not an earlier report", "give --report another file");

  const fs::path root = host::system_root(env);
  std::string system =
      fmt::format("envforge {}\nglibc {}\nkernel {}\n", ENVFORGE_VERSION, machine.host.platform.glibc.text(),
                  trim(try_read_file(root / "proc/sys/kernel/osrelease").value_or("unknown")));
  for (const std::string& line : words(try_read_file(root / "etc/os-release").value_or(""), "\n")) {
    if (line.starts_with("PRETTY_NAME=")) system += replace_all(line.substr(12), "\"", "") + "\n";
  }
  for (const host::Device& device : machine.devices)
    system += fmt::format("{}: {} of {} free\n", device.gpu.label(), format_bytes(device.free_memory),
                          format_bytes(device.memory));

  // Only variables that bear on CUDA: any other might be a secret of a shape that nobody foresaw.
  Strings prefixes{"CUDA_", "CUDNN_", "NVIDIA_", "LD_", "XLA_"};
  for (const Library& library : libraries.all()) append(prefixes, library.variable_prefixes);
  std::string variables;
  for (const auto& [name, value] : env) {
    if (starts_with_any(name, prefixes)) variables += fmt::format("{}={}\n", name, value);
  }
  const Strings users{login_name(), value_of(env, "USER"), value_of(env, "LOGNAME"),
                      value_of(env, "SUDO_USER")};
  const std::string home = user_folder(env);
  std::string page;
  for (const auto& [title, text] : {std::pair("Findings", texts.verdict),
                                    {"Stack", texts.builds},
                                    {"Audit", texts.audit},
                                    {"System", system},
                                    {"Variables", variables.empty() ? "none set" : variables}}) {
    if (!text.empty()) page += fmt::format("\n## {}\n\n{}", title, markdown_block(text));
  }
  if (home.size() > 1) page = replace_all(page, home + "/", "~/");
  disk::rewrite_file(
      file, heading + anonymise(printable(page), users, {machine.host.name, value_of(env, "HOSTNAME")}));
}

}  // namespace envforge::doctor
