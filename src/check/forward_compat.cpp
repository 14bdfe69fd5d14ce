#include "check/forward_compat.h"

#include <fmt/format.h>

#include "check/statuses.h"

namespace envforge::check {

namespace {

/// The two statuses with which the package itself refuses a machine. It is empty for any other finding.
std::string refusal_in(const Finding& finding, const host::Machine& machine) {
  const StatusRule* rule = rule_for_status_in(finding.message);
  if (rule == nullptr) return {};
  if (rule == rule_for_own_failure("compatnotsupportedondevice"))
    return "does not support this GPU (error 804)";
  if (rule == rule_for_own_failure("systemdrivermismatch"))
    return fmt::format("does not work with driver {} (error 803)", machine.host.driver.text());
  return {};
}

bool may_come_from_driver(const Finding& finding) {
  using enum Cause;
  constexpr std::array causes{driver_broken, driver_too_old, gpu_unsupported, ptx_jit,
                              crash,         timeout,        wrong_result};
  return finding.severity == Severity::error && std::ranges::count(causes, finding.cause) > 0;
}

}  // namespace

bool require_forward_compat_files(const Installation& installation, Report& report) {
  if (!installation.forward_compat) return true;
  const fs::path library = installation.forward_compat->folder / host::driver_library;
  if (!is_file(library))
    report.faults.environment.push_back(
        {Cause::missing_library, Severity::error,
         library.string() + " is missing, and this machine's driver is too old without it",
         installation.repair});
  return is_file(library);
}

void blame_forward_compat(const Installation& installation, const host::Machine& machine, Report& report) {
  // A driver that is broken by itself is no fault of the package.
  if (!installation.forward_compat || (machine.devices.empty() && has_error(machine.findings))) return;
  const std::string package =
      "NVIDIA's forward-compatibility package " + installation.forward_compat->version.text();
  const std::string& way_out = installation.forward_compat->way_out;
  Findings refusals;
  for (Findings* findings : {&report.faults.host, &report.faults.environment}) {
    Findings others;
    for (Finding& finding : *findings) {
      if (const std::string refusal = refusal_in(finding, machine); !refusal.empty()) {
        add_new(refusals,
                {{Cause::driver_too_old, Severity::error,
                  fmt::format("{} {}, and the driver alone is too old for this stack", package, refusal),
                  way_out}});
        continue;
      }
      // CUDA also says that there is no GPU if its library cannot talk to the kernel module.
      const bool sees_no_gpu = finding.cause == Cause::gpu_hidden && report.gpu == Verdict::not_tested &&
                               !host::visible_devices(machine.devices, installation.env).empty();
      if (sees_no_gpu || may_come_from_driver(finding)) {
        finding.message += fmt::format("\nThis ran through {}, which may be the cause", package);
        finding.fix = fmt::format("{}. If the fault stays: {}", way_out, finding.fix);
        finding.alternatives.clear();
        finding.fix_is_command = false;
      }
      others.push_back(std::move(finding));
    }
    *findings = std::move(others);
  }
  // Another stack would work, so this is a fault of the environment.
  report.faults.environment.insert(report.faults.environment.begin(), refusals.begin(), refusals.end());
}

}  // namespace envforge::check
