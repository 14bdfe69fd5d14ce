#include "cli/options.h"
#include "cli/output/render.h"
#include "host/host_file.h"
#include "locking/relax.h"
#include "plan/planner.h"
#include "workspace/difference.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"

namespace envforge::cli {

namespace {

Exit probe(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const host::Machine& machine = workspace.machine();
  const host::Host& host = machine.host;
  if (!arguments.has("--json")) {
    terminal.print_unwrapped(host::format_host(host, workspace.matrix().gpus));
    terminal.show(machine.findings);
    return Exit::done;
  }
  Json gpus = Json::array();
  for (const host::Gpu& gpu : host.gpus)
    gpus.push_back({{"name", gpu.name}, {"capability", capability_text(gpu.capability)}});
  terminal.print(check::format_json({{"name", host.name},
                                     {"os", host::system_name(host)},
                                     {"arch", host.platform.processor_name()},
                                     {"driver", text_or_null(host.driver.text())},
                                     {"glibc", text_or_null(host.platform.glibc.text())},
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
