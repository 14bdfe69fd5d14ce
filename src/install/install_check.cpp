#include "install/install_check.h"

#include "check/check.h"
#include "install/coverage.h"
#include "plan/sonames.h"
#include "workspace/auditing.h"
#include "workspace/generations.h"

namespace envforge {

namespace {

audit::Report audit_changed(Workspace& workspace, const Generation& generation, const Strings& changed,
                            const host::Host& host) {
  audit::Subject subject{{}, {}, commands_for(generation)};
  for (const std::string& folder : changed) {
    const std::vector<Generation> layers = generation.with_bases();
    const auto owner = std::ranges::find_if(
        layers, [&](const Generation& each) { return present(each.site_packages() / folder); });
    subject.distributions.push_back(audit::python_distribution(owner->site_packages() / folder));
  }
  return audit::run_audit(std::move(subject), workspace.matrix(),
                          host_seen_by(workspace.matrix(), generation, host));
}

Result<Findings> audit_packages(Workspace& workspace, const Generation& generation, const StackJob& job,
                                const InstallRequest& request, const std::optional<SmallCheck>& small) {
  if (generation.site_packages().empty() || request.is_repair()) return Findings();
  const Stack& stack = job.recipe.entry.choice.stack;
  host::Host host = stack.cuda.empty() ? host::Host() : plan::merged(job.hosts);
  host.platform =
      job.recipe.entry.platform.is_native() ? workspace.machine().host.platform : job.hosts.at(0).platform;
  if (small && small->carried_over.audit)
    return findings_for_check(audit_changed(workspace, generation, small->to_audit, host), generation,
                              workspace.matrix());

  const Task task(workspace.frontend(), "Auditing the packages");
  const audit::Report audited = audit_generation(workspace, generation, host);
  Findings findings = findings_for_check(audited, generation, workspace.matrix());
  const lock::Entry& entry = job.recipe.entry;
  Strings missing;
  std::vector<Need> needs;
  const auto add = [&](Need::Kind kind, const std::string& name) {
    if (has(missing, name) || has(entry.components, name) || has(entry.found_components, name)) return;
    missing.push_back(name);
    needs.push_back({kind, name});
  };
  for (const audit::PackageReport& package : audited.packages) {
    for (const std::string& component : package.missing_components) add(Need::Kind::component, component);
    for (const plan::Soname& library : plan::lacking_in(workspace.matrix(), stack, package.missing_libraries))
      add(Need::Kind::second_library, library.name);
  }
  if (!request.may_change_lock || missing.empty() || stack.cuda.empty() || !has_error(findings))
    return findings;
  Refusal gap{failure("the packages need parts of CUDA that the lock lacks: " + join(missing, ", "),
                      "add them to `components`"),
              needs};
  return gap;
}

}  // namespace

Result<check::Report> check_stack(Workspace& workspace, const Generation& generation, const StackJob& job,
                                  const InstallRequest& request, bool may_carry) {
  const Stage stage(workspace.frontend(), "The whole check");
  if (!job.runs_here) {
    check::Report report;
    auto audited = audit_packages(workspace, generation, job, request, std::nullopt);
    if (!audited) return audited.refusal();
    report.faults.environment = *audited;
    return report;
  }
  check::Installation installation = installation_of(workspace, generation);
  // A login node among the hosts changes nothing that is checked.
  host::Hosts hosts = job.hosts;
  std::erase_if(hosts, [](const host::Host& host) { return host.gpus.empty(); });
  Coverage coverage = coverage_of(generation, job.recipe, plan::merged(hosts.empty() ? job.hosts : hosts),
                                  workspace.machine());
  std::optional<SmallCheck> small =
      may_carry && job.earlier ? plan_small_check(*job.earlier, coverage, installation) : std::nullopt;
  if (!small && may_carry && !job.recipe.base.empty()) {
    small = plan_small_check(Generation(job.recipe.base), coverage, installation);
    if (small) small->carried_over.is_from_base = true;
  }

  if (small) installation.carried_over = small->carried_over;
  // A repair restores what the lock has, so a fault in the choice of packages must not stop it.
  if (request.is_repair()) installation.packages.clear();
  auto audited = audit_packages(workspace, generation, job, request, small);
  if (!audited) return audited.refusal();
  installation.audited = *audited;
  check::Options options = request.options.checking;
  options.is_for_install = true;
  check::Report report =
      check::run_check(installation, workspace.machine(), options, workspace.home(), workspace.frontend());
  if (report.ok() && !request.is_repair()) save_coverage(generation, coverage, report);
  return report;
}

}  // namespace envforge
