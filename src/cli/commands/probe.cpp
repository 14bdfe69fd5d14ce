#include "cli/inputs.h"
#include "cli/output/render.h"
#include "host/host_file.h"

namespace envforge::cli {
namespace {

Exit probe(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const plan::Matrix matrix = load_matrix(env);
  const host::Machine machine = detect_machine(env, matrix);
  const host::Host& host = machine.host;
  if (!arguments.has("--json")) {
    terminal.print(host::format_host(host, matrix.gpus));
    report_findings(machine.findings, terminal);
    return Exit::done;
  }
  Json gpus = Json::array();
  for (const host::Gpu& gpu : host.gpus)
    gpus.push_back({{"name", gpu.name}, {"capability", capability_text(gpu.capability)}});
  terminal.print(check::format_json({{"name", host.name},
                                     {"os", host.wsl2 ? "wsl2" : "linux"},
                                     {"driver", text_or_null(host.driver.text())},
                                     {"glibc", host.glibc.text()},
                                     {"gpus", gpus},
                                     {"findings", check::to_json(machine.findings)}}));
  return Exit::done;
}

}  // namespace

Command probe_command() {
  return {"probe", "Describe this machine as a host file", "envforge probe > node1.yaml", json_option(),
          probe};
}

}  // namespace envforge::cli
