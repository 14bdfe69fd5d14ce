#include "commands/plan.h"

#include "commands/import.h"
#include "project/requirements_key.h"

namespace envforge {

Planned plan_manifest(Workspace& workspace, const fs::path& manifest, const HostOptions& hosts, bool relax) {
  const plan::Matrix& matrix = workspace.matrix();
  ManifestFile file = open_or_import(workspace, manifest, false);
  const host::Machine machine =
      hosts.files.empty() && hosts.gpus.empty() ? workspace.machine() : host::Machine();
  const std::vector<host::Host> chosen = choose_hosts(hosts, matrix, machine.host);
  const Relaxations changes = relax ? relax_plan(matrix, file, chosen, workspace.frontend()) : Relaxations();
  const manifest::Manifest wanted = project::parse_with_requirements(file.bytes, file.path, matrix);
  if (!wanted.remarks.empty())
    workspace.frontend().note("Not imported from `requirements`:\n  " + join(wanted.remarks, "\n  "));
  plan::Plan plan = plan::make_plan(matrix, wanted, chosen);
  // A broken driver does not change which stack fits, so here it is only a warning.
  for (Finding finding : machine.findings) {
    finding.severity = Severity::warning;
    plan.hosts[0].findings.push_back(std::move(finding));
  }
  return {plan, changes};
}

}  // namespace envforge
