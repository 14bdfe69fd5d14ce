#include "check/report_json.h"
#include "cli/options.h"
#include "cli/output/render.h"
#include "sync/nearest.h"
#include "workspace/auditing.h"

namespace envforge::cli {
namespace {

Exit audit_packages(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const Audited audited = audit_target(workspace, name_or_nearest(workspace, arguments.get("TARGET")),
                                       read_host_options(arguments));
  terminal.print(arguments.has("--json") ? check::format_json(check::to_json(audited.report))
                                         : format_audit(audited.report, audited.host));
  return exit_for_check(audited.report.ok());
}

}  // namespace

Command audit_command() {
  const Options own{
      {"TARGET", Option::Kind::value,
       "An environment (default: the project's), the folder of any venv or conda environment, or a wheel"},
      {"--host", Option::Kind::values, "Audit for the machine in this host file", "FILE"},
      {"--driver", Option::Kind::value, "Audit for this driver", "VERSION"},
      {"--gpu", Option::Kind::values, "Audit for this GPU, by name or compute capability; repeatable", "GPU"},
      {"--os", Option::Kind::value, "Audit for this system", "linux|wsl2|windows"},
      {"--arch", Option::Kind::value, "Audit for this processor: " + Platform::processor_names(), "ARCH"}};
  return {"audit", "Read each package's files to say whether it will load and run on a machine",
          "envforge audit ./.venv --gpu V100 --driver 535", own + json_option(), audit_packages};
}

}  // namespace envforge::cli
